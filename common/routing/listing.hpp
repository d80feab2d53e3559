#pragma once

// Which of the partitions that each take a job can stand together in its list.

#include "limits/gates.hpp"

namespace steward {

using Partitions = std::vector<const Partition*>;

/// Each entry of a job's list is a record in the scheduler's queue, so the list is kept short.
inline constexpr std::size_t kMostPartitions = 8;

// Each of these takes partitions out of the route, and returns those that had to go. The route has
// one at least, before and after.

/// A partition for which the user has an association can be in no list. One with MinNodes raises a
/// job's size only when it is alone, and else strands it, unless its QOS lifts that limit.
std::vector<Closed> keep_listable(const Job& job, const Gates& gates, Routed& routed);

/// Slurm holds a new job to the limits of every partition in its list. The pool stays unless it
/// would refuse the job, and so do those that the user `named`. If none is left, Slurm answers for
/// the pool or the first.
std::vector<Closed> keep_within_limits(const Gates& gates, std::optional<Minutes> time,
                                       const Partitions& named, Routed& routed);

/// Cuts the list to `kMostPartitions`, beside the spare one and those of automatic classes, and
/// drops spanning partitions that the job cannot need.
void shorten(const Site& site, const Job& job, Partitions& list);

}  // namespace steward
