#include "slurm/configured.hpp"

#include "base/slurm_syntax.hpp"
#include "slurm/partitions.hpp"
#include "slurm/records.hpp"

#pragma weak slurm_conf

namespace steward {
namespace {

Names hosts_in(const char* hostlist) {
  return slurm_expand_hosts(std::string(view(hostlist))).value_or(Names());
}

std::shared_ptr<const NodeTable> configured_nodes() {
  slurm_conf_node_t** lines = nullptr;
  const int count = slurm_conf_nodename_array(&lines);
  // The controller keeps its nodes in hostlist order, whatever the order of the lines.
  ByName<NodeFacts> facts;
  Names names;
  for (int i = 0; i < count; ++i) {
    const slurm_conf_node_t& line = *lines[i];
    const NodeFacts shared = facts_of(line, line.feature);
    for (const std::string& name : hosts_in(line.nodenames)) {
      if (facts.emplace(name, shared).second) names.push_back(name);
    }
  }
  auto table = std::make_shared<NodeTable>();
  table->reserve(names.size());
  NodeIndex index = 0;
  for (const std::string& name : hosts_in(slurm_compress_hosts(names).c_str()))
    table->add(index++, name, facts.at(name));
  return table;
}

/// What a `Nodes=` stands for.
struct NamedNodes {
  NodeSet nodes;
  Names open_terms;
  NodeSet listed;
};

/// The hostlist functions of 24.11 that go by the topology are known only to the controller. With
/// dynamic nodes, so is everything but a node's own name.
NamedNodes nodes_named(const NodeTable& table, const char* hostlist, const ByName<NamedNodes>& sets,
                       bool is_dynamic) {
  constexpr std::string_view kFeature = "feature{";
  if (same_word(view(hostlist), "ALL"))
    return {table.all(), is_dynamic ? Names{"ALL"} : Names(), {}};
  NamedNodes named;
  for (const std::string& name : hosts_in(hostlist)) {
    if (const auto node = table.find(name)) {
      named.listed.insert(*node);
      continue;
    }
    const NamedNodes* set = lookup(sets, name);
    const bool is_feature = name.starts_with(kFeature);
    if (set == nullptr && !name.ends_with('}')) continue;
    const NodeSet* nodes =
        set != nullptr ? &set->nodes
        : is_feature   ? lookup(table.features(),
                                name.substr(kFeature.size(), name.size() - kFeature.size() - 1))
                       : nullptr;
    const bool is_open = is_dynamic || (set != nullptr ? !set->open_terms.empty() : !is_feature);
    if (is_open) add_once(named.open_terms, name);
    if (nodes != nullptr) (is_open ? named.nodes : named.listed) |= *nodes;
  }
  named.nodes |= named.listed;
  return named;
}

ByName<NamedNodes> node_sets(const NodeTable& table, bool is_dynamic) {
  slurm_conf_nodeset_t** lines = nullptr;
  const int count = slurm_conf_nodeset_array(&lines);
  ByName<NamedNodes> sets;
  for (int i = 0; i < count; ++i) {
    NamedNodes named = nodes_named(table, lines[i]->nodes, {}, is_dynamic);
    if (const NodeSet* featured = lookup(table.features(), view(lines[i]->feature)))
      named.nodes |= *featured;
    sets[lines[i]->name] = std::move(named);
  }
  return sets;
}

}  // namespace

std::shared_ptr<const Cluster> configured_cluster() {
  const std::shared_ptr<const NodeTable> nodes = configured_nodes();
  const bool is_dynamic = given(slurm_conf.max_node_cnt) > nodes->all().size();
  const ByName<NamedNodes> sets = node_sets(*nodes, is_dynamic);
  slurm_conf_partition_t** lines = nullptr;
  const int count = slurm_conf_partition_array(&lines);
  std::vector<Partition> partitions;
  for (int i = 0; i < count; ++i) {
    const slurm_conf_partition_t& line = *lines[i];
    NamedNodes named = nodes_named(*nodes, line.nodes, sets, is_dynamic);
    partitions.push_back(
        partition_of(partition_fields(line, slurm_conf), std::move(named.nodes), slurm_conf));
    partitions.back().open_terms = std::move(named.open_terms);
    partitions.back().listed_nodes = std::move(named.listed);
    if (!line.default_flag) continue;
    for (Partition& partition : partitions) partition.is_default = &partition == &partitions.back();
  }
  return std::make_shared<Cluster>(nodes, std::move(partitions), is_dynamic,
                                   settings_of(slurm_conf));
}

}  // namespace steward
