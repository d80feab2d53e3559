// What can be read from a route.

#include "limits/gates.hpp"
#include "routing/route.hpp"

namespace steward {

Minutes length_of(const Job& job, const Routed& routed) {
  // With --time-min the scheduler may stretch a job after it starts, so it cannot borrow.
  if (job.time_min || routed.partitions.empty()) return kUnlimited;
  const Partition& first = *routed.partitions.front();
  return job.time_limit.value_or(
      routed.time_limit.value_or(first.default_time.value_or(first.max_time)));
}

std::optional<std::string> why_unsuited(const Fit& fit, const Records& records,
                                        const Routed& routed, const Partition& partition) {
  const Job& job = fit.job();
  if (auto closed = Gates(fit, records, job.qos).closed(partition, job.time_limit))
    return std::move(closed->reason);
  Misfit misfit;
  if (fit.problem() || fit.test(partition, length_of(job, routed), &misfit)) return std::nullopt;
  return std::move(misfit.reason);
}

std::string partition_list(const Routed& routed) {
  std::string list;
  for (const Partition* partition : routed.partitions) {
    if (!list.empty()) list += ',';
    list += partition->name;
  }
  return list;
}

OwnerOrder owners_reached(const Site& site, const Routed& routed) {
  OwnerOrder order;
  NodeSet reached;
  for (const Partition* partition : routed.partitions) {
    reached |= partition->nodes;
    const ManagedPartition* managed = site.managed_named(partition->name);
    if (managed == nullptr || !managed->is_owners()) continue;
    for (std::optional owner = managed->owner; owner; owner = site.policy->owners[*owner].parent) {
      if (site.policy->owners[*owner].has_nodes() &&
          (site.owners[*owner].bought.empty() || !site.owners[*owner].nodes.empty()))
        add_once(order.ranked, site.policy->owners[*owner].name);
      if (managed->role != ManagedPartition::Role::kSpan) break;
    }
  }
  for (const Owner& owner : site.owners) {
    if (owner.nodes.intersects(reached) && !has(order.ranked, owner.entry->name))
      order.others.push_back(owner.entry->name);
  }
  return order;
}

}  // namespace steward
