#include "admission/route.hpp"

#include <algorithm>

#include "admission/fit.hpp"
#include "admission/ownership.hpp"

namespace steward {
namespace {

using Partitions = std::vector<const Partition*>;

bool is_spanning(const Site& site, const Partition* partition) {
  const ManagedPartition* lane = site.managed_named(partition->name);
  return lane != nullptr && lane->role == ManagedPartition::Role::kSpan;
}

/// The last entries are the widest, so what is cut from the middle stays within reach.
void shorten(const Site& site, const Job& job, Partitions& list) {
  const bool is_one_node =
      job.resources.max_nodes == 1 ||
      (job.resources.min_nodes <= 1 && job.resources.tasks <= 1 && job.resources.gpus <= 1 &&
       job.required.size() <= 1 && !has(job.features, '*'));
  const auto spans = [&](const Partition* partition) { return is_spanning(site, partition); };
  if (is_one_node && list.size() <= kMostPartitions && !spans(list.front()))
    std::erase_if(list, spans);
  if (list.size() <= kMostPartitions) return;
  const std::size_t wide = std::min<std::size_t>(std::count_if(list.begin(), list.end(), spans) + 2,
                                                 kMostPartitions / 2);
  list.erase(list.begin() + static_cast<std::ptrdiff_t>(kMostPartitions - wide),
             list.end() - static_cast<std::ptrdiff_t>(wide));
}

void record(const Fit& fit, const Partitions& offered, const Partitions& kept, Trace& trace) {
  for (const Partition* partition : offered) trace.add("partition", partition->nodes);
  for (const Partition* partition : offered) fit.sift(*partition, &trace);
  NodeSet left;
  for (const Partition* partition : kept) left |= fit.sift(*partition, nullptr);
  trace.add("size", left);
}

}  // namespace

Minutes length_of(const Job& job, const Routed& routed) {
  // With --time-min the scheduler may stretch a job after it starts, so it cannot borrow.
  if (job.time_min) return kUnlimited;
  const Partition& first = *routed.partitions.front();
  return job.time_limit.value_or(
      routed.time_limit.value_or(first.default_time.value_or(first.max_time)));
}

Verdict route(const Site& site, const Job& job, const Records& /*records*/, Trace* trace) {
  Verdict verdict = route_by_ownership(site, job, trace);
  auto* routed = std::get_if<Routed>(&verdict);
  if (routed == nullptr || routed->partitions.empty()) return verdict;
  const Result<Fit> fit = Fit::of(site, job, length_of(job, *routed));
  if (!fit) return Refused{Refused::Cause::kNodes, "filter", fit.error().message};

  Partitions kept;
  kept.reserve(routed->partitions.size());
  std::copy_if(routed->partitions.begin(), routed->partitions.end(), std::back_inserter(kept),
               [&](const Partition* partition) { return fit->test(*partition); });
  if (routed->is_automatic && !kept.empty()) shorten(site, job, kept);
  if (trace != nullptr) record(*fit, routed->partitions, kept, *trace);
  if (kept.empty()) {
    const auto smaller = [](const Partition* a, const Partition* b) {
      return a->node_count < b->node_count;
    };
    Misfit misfit;
    fit->test(**std::max_element(routed->partitions.begin(), routed->partitions.end(), smaller),
              &misfit);
    if (!misfit.is_stock || !routed->is_left_alone)
      return Refused{Refused::Cause::kNodes, "size", misfit.reason};
  } else if (routed->is_automatic) {
    routed->partitions = std::move(kept);
  }
  return verdict;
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
    const ManagedPartition* lane = site.managed_named(partition->name);
    if (lane == nullptr || lane == site.shared) continue;
    for (std::optional owner = lane->owner; owner; owner = site.policy->owners[*owner].parent) {
      add_once(order.ranked, site.policy->owners[*owner].name);
      if (lane->role != ManagedPartition::Role::kSpan) break;
    }
  }
  for (const Owner& owner : site.owners) {
    if (owner.nodes.intersects(reached) && !has(order.ranked, owner.entry->name))
      order.others.push_back(owner.entry->name);
  }
  return order;
}

}  // namespace steward
