#include "routing/listing.hpp"

namespace steward {
namespace {

bool is_spanning(const Site& site, const Partition* partition) {
  const ManagedPartition* managed = site.managed_named(partition->name);
  return managed != nullptr && managed->role == ManagedPartition::Role::kSpan;
}

}  // namespace

std::vector<Closed> keep_listable(const Job& job, const Gates& gates, Partitions& list) {
  std::vector<Closed> dropped;
  const Partition* first = list.front();
  const bool must_be_alone = gates.has_association_for(*first);
  std::erase_if(list, [&](const Partition* partition) {
    if (partition == first || !(must_be_alone || gates.has_association_for(*partition)))
      return false;
    dropped.push_back(
        {partition, "association",
         text("the user has an association for partition {}, so Slurm allows it in no list",
              (must_be_alone ? first : partition)->name)});
    return true;
  });
  const auto grows = [&](const Partition* partition) { return would_grow(job, *partition); };
  if (std::all_of(list.begin(), list.end(), grows)) {
    list.resize(1);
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
  const std::size_t wide = std::min<std::size_t>(std::count_if(list.begin(), list.end(), spans) + 2,
                                                 kMostPartitions / 2);
  list.erase(list.begin() + static_cast<std::ptrdiff_t>(kMostPartitions - wide),
             list.end() - static_cast<std::ptrdiff_t>(wide));
}

}  // namespace steward
