#include "routing/listing.hpp"

namespace steward {
namespace {

bool is_spanning(const Site& site, const Partition* partition) {
  const ManagedPartition* managed = site.managed_named(partition->name);
  return managed != nullptr && managed->role == ManagedPartition::Role::kSpan;
}

bool is_extra(const Site& site, const Partition* partition) {
  const ManagedPartition* managed = site.managed_named(partition->name);
  return managed != nullptr && (managed == site.spare || managed->job_class != nullptr);
}

/// The partition that an association must not take from the job. Where the first one and the pool
/// exclude each other, a job that can move later tries the first.
const Partition* anchor_of(const Job& job, const Gates& gates, Routed& routed) {
  const Partition* first = routed.partitions.front();
  const Partition* pool = routed.pool;
  if (pool == first || !has(routed.partitions, pool) ||
      !(gates.has_association_for(*first) || gates.has_association_for(*pool)))
    return first;
  routed.falls_back =
      job.queued_in.empty() && !job.is_immediate && gates.has_same_qos(*first, *pool);
  return routed.falls_back ? first : pool;
}

}  // namespace

std::vector<Closed> keep_listable(const Job& job, const Gates& gates, Routed& routed) {
  Partitions& list = routed.partitions;
  std::vector<Closed> dropped;
  if (list.size() == 1) return dropped;
  const Partition* first = anchor_of(job, gates, routed);
  const bool must_be_alone = gates.has_association_for(*first);
  std::erase_if(list, [&](const Partition* partition) {
    if (partition == first || !(must_be_alone || gates.has_association_for(*partition)))
      return false;
    dropped.push_back(
        {partition, "association",
         text("the user has an association for partition {}, so Slurm allows it in no list{}",
              (must_be_alone ? first : partition)->name,
              routed.falls_back && partition == routed.pool
                  ? text("; the job moves to {} if it has to wait", partition->name)
                  : "")});
    return true;
  });
  const auto grows = [&](const Partition* partition) { return would_grow(job, *partition); };
  const bool pool_grows = has(list, routed.pool) && grows(routed.pool);
  if (pool_grows || std::all_of(list.begin(), list.end(), grows)) {
    list = {pool_grows ? routed.pool : list.front()};
    return dropped;
  }
  if (gates.lifts_min_nodes()) return dropped;
  std::erase_if(list, [&](const Partition* partition) {
    if (grows(partition))
      dropped.push_back({partition, "min_nodes",
                         text("partition {} is for jobs of {} nodes or more", partition->name,
                              partition->min_nodes)});
    return grows(partition);
  });
  return dropped;
}

std::vector<Closed> keep_within_limits(const Gates& gates, std::optional<Minutes> time,
                                       const Partitions& named, Routed& routed) {
  std::vector<Closed> dropped;
  if (routed.partitions.size() == 1 || !gates.limits_differ(routed.partitions)) return dropped;
  const Partition* pool = routed.pool;
  const auto of_pool = pool == nullptr ? std::nullopt : gates.excess(*pool, *pool, time);
  const bool pool_stays = pool != nullptr && !(of_pool && of_pool->refuses);
  Partitions kept;
  const Partition* last_resort = pool_stays ? pool : nullptr;
  for (const Partition* partition : routed.partitions) {
    auto excess = partition == pool ? of_pool : gates.excess(*partition, *partition, time);
    if (!excess && pool_stays && !of_pool &&
        partition->billing_weights() != pool->billing_weights()) {
      excess = gates.excess(*pool, *partition, time);
      if (excess && !excess->refuses) excess.reset();
      if (excess)
        excess->closed = {
            partition, "budget",
            text("partition {} is too dear: {}", partition->name, excess->closed.reason)};
    }
    const bool is_optional = !excess && pool_stays && partition != pool && !has(named, partition);
    if (const Tres budget = is_optional ? gates.deadly_budget(*partition, *pool) : Tres();
        !budget.empty()) {
      if (auto closed = gates.by_deadly_budget(*partition, budget, time))
        excess = {std::move(*closed)};
      routed.falls_back = routed.falls_back || !excess;
    }
    if (!excess || has(named, partition) || (partition == pool && pool_stays)) {
      kept.push_back(partition);
      continue;
    }
    if (last_resort == nullptr && !excess->refuses) last_resort = partition;
    dropped.push_back(std::move(excess->closed));
  }
  if (kept.empty()) {
    kept = {last_resort != nullptr ? last_resort
            : pool != nullptr      ? pool
                                   : routed.partitions.front()};
    std::erase_if(dropped, [&](const Closed& closed) { return closed.partition == kept.front(); });
  }
  routed.partitions = std::move(kept);
  return dropped;
}

// The last entries are the widest, so what is cut from the middle stays within reach.
void shorten(const Site& site, const Job& job, Partitions& list) {
  const bool is_one_node =
      job.resources.max_nodes == 1 ||
      (job.resources.min_nodes <= 1 && job.resources.tasks <= 1 &&
       job.resources.per_job[kGpu] <= 1 && job.required.size() <= 1 && !has(job.features, '*'));
  const auto spans = [&](const Partition* partition) { return is_spanning(site, partition); };
  if (is_one_node && list.size() <= kMostPartitions && !spans(list.front()))
    std::erase_if(list, spans);
  if (list.size() <= kMostPartitions) return;
  const std::ptrdiff_t extras =
      std::ranges::count_if(list, [&](const Partition* one) { return is_extra(site, one); });
  constexpr auto kMost = static_cast<std::ptrdiff_t>(kMostPartitions);
  if (std::ssize(list) <= kMost + extras) return;
  const std::ptrdiff_t wide = std::min(std::ranges::count_if(list, spans) + 2, kMost / 2);
  list.erase(list.begin() + kMost - wide, list.end() - wide - extras);
}

}  // namespace steward
