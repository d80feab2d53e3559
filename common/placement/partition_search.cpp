#include "placement/partition_search.hpp"

#include <tuple>

namespace steward {

const Partition* find_partition_with(const Site& site, const NodeSet& matching,
                                     const PickIn& pick) {
  const Partition* best = nullptr;
  std::tuple<bool, std::size_t, bool, std::size_t> best_rank;
  for (const Partition& partition : site.cluster->partitions()) {
    const std::optional<NodeSet> nodes = pick(partition);
    if (!nodes) continue;
    const std::tuple rank(!partition.takes_jobs, (*nodes & site.owned).size(),
                          !partition.groups.empty() || !partition.accounts.empty(),
                          (matching - partition.nodes).size());
    if (best != nullptr && rank >= best_rank) continue;
    best = &partition;
    best_rank = rank;
  }
  return best;
}

Names describe_owned(const Site& site, const NodeSet& nodes) {
  Names lines;
  for (const Owner& owner : site.owners) {
    const NodeSet taken = nodes & owner.nodes;
    if (taken.empty()) continue;
    lines.push_back(text("{} {} to {}", printable(site.nodes().hostlist(taken)),
                         taken.size() == 1 ? "belongs" : "belong", owner.entry->name));
  }
  return lines;
}

}  // namespace steward
