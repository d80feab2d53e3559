#include "lang/spec_nodes.hpp"

namespace steward {

Result<SpecNodes> SpecNodes::of(const Catalog& catalog, std::string_view spec) {
  Result<NodeSpec> parts = parse_node_spec(spec);
  if (!parts) return failure_of(parts);
  Result<std::vector<NodeSet>> pools = spec_pools(catalog, *parts);
  if (!pools) return failure_of(pools);
  return SpecNodes(std::move(*parts), std::move(*pools));
}

Matching SpecNodes::matching() const {
  std::vector<Matching::Demand> demands;
  for (std::size_t i = 0; i < spec_.size(); ++i) demands.push_back({&pools_[i], spec_[i].count});
  return {demands, Matching::From::kFront};
}

Result<std::vector<NodeSet>> SpecNodes::assign(const NodeTable& table, const NodeSet& nodes) const {
  Matching parts = matching();
  offer_in_order(parts, nodes & table.all(), NodeOrder().by("weight", table.column(kWeight)));
  std::vector<NodeSet> assigned;
  for (std::size_t i = 0; i < spec_.size(); ++i) {
    assigned.push_back(parts.taken(i));
    if (parts.missing(i) == 0) continue;
    const bool short_alone = (pools_[i] & nodes).size() < spec_[i].count;
    Names sources;
    NodeSet fitting;
    std::size_t wanted = 0;
    for (const std::size_t rival : short_alone ? std::vector{i} : parts.rivals(i)) {
      sources.push_back(printable(spec_[rival].source));
      fitting |= pools_[rival];
      wanted += spec_[rival].count;
    }
    const NodeSet usable = fitting & nodes;
    return fail("node spec part '{}' needs {}, but {} fit{}{}", join(sources, "+"),
                counted(wanted, "node"), fitting.size(),
                fitting.empty() ? "" : text(" ({})", printable(table.hostlist(fitting))),
                usable == fitting ? "" : text(", of which {} can be used", usable.size()));
  }
  return assigned;
}

void offer_in_order(Matching& matching, const NodeSet& nodes, const NodeOrder& order) {
  for (const NodeSet& rank : order.ranks(nodes)) matching.offer(rank);
}

Names part_environment(const NodeTable& table, const NodeSpec& spec,
                       const std::vector<NodeSet>& parts) {
  Names lines{text("STEWARD_PARTS={}", parts.size()),
              text("STEWARD_PPN={}", tasks_per_node(spec.front()))};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    lines.push_back(text("STEWARD_PART_{}_NODES={}", i, table.hostlist(parts[i])));
  }
  return lines;
}

}  // namespace steward
