#include "admission/guaranteed.hpp"

#include "admission/job_shapes.hpp"
#include "guarantee/rule.hpp"
#include "model/node_order.hpp"

namespace steward {
namespace {

JobShape shape_of(const Site& site, const Job& job, Minutes length, const Partition& partition) {
  return least_shape(
      {claim_of(site, job, length, partition.name), job.resources, "", "", "", job.required},
      {&partition}, site.cluster->settings().counts_memory);
}

Attainable attainable_for(const Site& site, const JobShape& shape, const NodeSet& nodes) {
  return attainable(site.guarantees, shape.claim, nodes, shape.required & nodes, shape.per_node,
                    shape.is_exclusive);
}

}  // namespace

Claim claim_of(const Site& site, const Job& job, Minutes length, std::string_view partition) {
  const Holders& holders = site.policy->holders;
  return site.guarantees.narrow(
      {holders.all_of(job.user, job.account), length, holders.kinds_of(partition, job.qos)});
}

NodeSet left_by_guarantees(const Site& site, const Job& job, Minutes length,
                           const Partition& partition, const NodeSet& nodes, bool has_parts) {
  if (site.guarantees.empty() || job.reservation || job.user == nullptr) return nodes;
  const JobShape shape = shape_of(site, job, length, partition);
  const Attainable left = attainable_for(site, shape, nodes);
  if (site.guarantees.has_shares() && !left.total.covers(shape.total)) return {};
  NodeSet kept = left.nodes & job.required;
  const NodeSet open = nodes - job.required;
  if (left.total.nodes >= shape.total.nodes && has_parts) return open | kept;
  NodeOrder largest;
  largest.by("cpus", site.nodes().column(kCpus), true).by("gpus", site.nodes().column(kGpus), true);
  for (const NodeIndex node : largest.first(open, left.total.nodes - kept.size()))
    kept.insert(node);
  return kept;
}

std::string why_guaranteed_to_others(const Site& site, const Job& job, Minutes length,
                                     const Partition& partition, const NodeSet& nodes) {
  const JobShape shape = shape_of(site, job, length, partition);
  const Attainable left = attainable_for(site, shape, nodes);
  if (const NodeSet kept = (job.required & nodes) - left.nodes; !kept.empty()) {
    return text("the job needs {}, but others' guarantees cannot do without it; change --nodelist",
                printable(site.nodes().hostlist(kept)));
  }
  if (site.guarantees.has_shares()) {
    const Tres all = attainable(site.guarantees, shape.claim, nodes).total;
    Tres lacking = shape.total - all;
    lacking.nodes = 0;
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
      counted(std::max<std::size_t>({job.resources.min_nodes, job.required.size(), 1}), "node"),
      counted(total_cpus(job.resources), "CPU"), nodes.size() - left.total.nodes, nodes.size(),
      counted(left.total.nodes, "node"));
}

}  // namespace steward
