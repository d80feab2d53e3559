#pragma once

// Which of the partitions that each take a job can stand together in its list.

#include "limits/gates.hpp"

namespace steward {

using Partitions = std::vector<const Partition*>;

/// Each entry of a job's list is a record in the scheduler's queue, so the list is kept short.
inline constexpr std::size_t kMostPartitions = 8;

/// A partition for which the user has an association can be in no list. One with MinNodes raises a
/// job's size only when it is alone, and else strands it, unless its QOS lifts that limit. `list`
/// is never empty, before or after. Returns those that had to go.
std::vector<Closed> keep_listable(const Job& job, const Gates& gates, Partitions& list);

/// Cuts the list to `kMostPartitions`, and drops spanning partitions that the job cannot need.
void shorten(const Site& site, const Job& job, Partitions& list);

}  // namespace steward
