#include "limits/guaranteed.hpp"

#include "guarantee/rule.hpp"
#include "limits/job_shapes.hpp"
#include "model/node_order.hpp"

namespace steward {
namespace {

JobShape shape_of(const Site& site, const Job& job, Minutes length, const Footprint& footprint) {
  JobShape shape = least_shape(footprint, site.guarantees);
  shape.claim = claim_of(site, job, length, footprint.demand().partition->name);
  shape.required = job.required;
  return shape;
}

Attainable attainable_for(const Site& site, const JobShape& shape, const NodeSet& nodes) {
  return attainable(site.guarantees, shape.claim, nodes, shape.required & nodes, shape.per_node,
                    shape.is_exclusive);
}

}  // namespace

Claim claim_of(const Site& site, const Job& job, Minutes length, std::string_view partition) {
  const Holders& holders = *site.holders;
  return site.guarantees.narrow(
      {holders.all_of(job.principal()), length, holders.kinds_of(partition, job.qos)});
}

std::optional<std::string> why_above_ceiling(const Site& site, const Job& job, Minutes length,
                                             const Footprint& footprint) {
  if (job.reservation) return std::nullopt;
  const JobShape shape = shape_of(site, job, length, footprint);
  const Tres size = most(shape.total, footprint.on(footprint.fewest_nodes(), Bound::kLeast).total);
  for (const GuaranteeIndex index : shape.claim.guarantees) {
    const std::optional<Ceiling>& ceiling = site.guarantees[index].ceiling;
    if (!ceiling || footprint.demand().partition->nodes.intersects(ceiling->uncapped)) continue;
    const Tres excess = size.in_kinds_of(ceiling->kinds) - ceiling->highest;
    if (excess.empty()) continue;
    const Tres allowed = ceiling->highest.in_kinds_of(excess);
    return text("the job needs {}, but the ceiling of guarantee {} allows {}; ask for less",
                describe(size.in_kinds_of(excess)), site.policy->guarantees[index].name,
                allowed.empty() ? "none" : describe(allowed));
  }
  return std::nullopt;
}

NodeSet left_by_guarantees(const Site& site, const Job& job, Minutes length,
                           const Footprint& footprint, const NodeSet& nodes, bool has_parts) {
  if (site.guarantees.empty() || job.reservation || job.user == nullptr) return nodes;
  const JobShape shape = shape_of(site, job, length, footprint);
  const Attainable left = attainable_for(site, shape, nodes);
  if (site.guarantees.has_shares() && !left.total.covers(shape.total)) return {};
  NodeSet kept = left.nodes & job.required;
  const NodeSet open = nodes - job.required;
  if (left.total[kNode] >= shape.total[kNode] && has_parts) return open | kept;
  NodeOrder largest;
  largest.by("cpus", site.nodes().column(kCpus), true).by("gpus", site.nodes().column(kGpus), true);
  for (const NodeIndex node : largest.first(open, left.total[kNode] - kept.size()))
    kept.insert(node);
  return kept;
}

std::string why_guaranteed_to_others(const Site& site, const Job& job, Minutes length,
                                     const Footprint& footprint, const NodeSet& nodes) {
  const JobShape shape = shape_of(site, job, length, footprint);
  const Attainable left = attainable_for(site, shape, nodes);
  if (const NodeSet kept = (job.required & nodes) - left.nodes; !kept.empty()) {
    return text("the job needs {}, but others' guarantees cannot do without it; change --nodelist",
                printable(site.nodes().hostlist(kept)));
  }
  if (site.guarantees.has_shares()) {
    const Tres all = attainable(site.guarantees, shape.claim, nodes).total;
    Tres lacking = shape.total - all;
    lacking[kNode] = 0;
    if (!lacking.empty()) {
      const Tres most = all.in_kinds_of(lacking);
      return text(
          "the job needs {}, but others' guarantees leave it at most {} on the {} that suit it; "
          "ask for less",
          describe(shape.total.in_kinds_of(lacking)), describe(most),
          counted(nodes.size(), "node"));
    }
  }
  return text(
      "the job needs {} and {}, but {} of the {} that suit it are guaranteed to others; ask "
      "for at most {}",
      counted(footprint.demand().fewest, "node"), counted(shape.total[kCpu], "CPU"),
      nodes.size() - left.total[kNode], nodes.size(), counted(left.total[kNode], "node"));
}

}  // namespace steward
