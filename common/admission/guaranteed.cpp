#include "admission/guaranteed.hpp"

#include "model/node_order.hpp"

namespace steward {
namespace {

Claim claim_of(const Site& site, const Job& job, Minutes length) {
  return {site.policy->holder_of(job.user, job.account), length};
}

std::size_t least_nodes(const Job& job) {
  return std::max<std::size_t>({job.resources.min_nodes, job.required.size(), 1});
}

}  // namespace

NodeSet left_by_guarantees(const Site& site, const Job& job, Minutes length, const NodeSet& nodes,
                           bool has_parts) {
  if (site.guarantees.empty() || job.reservation || job.user == nullptr) return nodes;
  const Claim claim = claim_of(site, job, length);
  const std::size_t count = attainable(site.guarantees, claim, nodes).size();
  NodeSet kept = attainable(site.guarantees, claim, job.required);
  const NodeSet open = nodes - job.required;
  if (count >= least_nodes(job) && has_parts) return open | kept;
  NodeOrder largest;
  largest.by("cpus", site.nodes().column(kCpus), true).by("gpus", site.nodes().column(kGpus), true);
  for (const NodeIndex node : largest.first(open, count - std::min(count, kept.size())))
    kept.insert(node);
  return kept;
}

std::string why_guaranteed_to_others(const Site& site, const Job& job, Minutes length,
                                     const NodeSet& nodes) {
  const std::size_t most = attainable(site.guarantees, claim_of(site, job, length), nodes).size();
  return text(
      "the job needs {} and {}, but {} of the {} that suit it are guaranteed to others; ask "
      "for at most {}",
      counted(least_nodes(job), "node"), counted(total_cpus(job.resources), "CPU"),
      nodes.size() - most, nodes.size(), counted(most, "node"));
}

}  // namespace steward
