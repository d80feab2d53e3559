#pragma once

// A PriorityTier decides two things: which of a job's partitions Slurm tries first, and, under
// preempt/partition_prio, whose jobs may be preempted. So the generated tiers are placed around
// the site's own. From the top: an owner's, its parents', a span, the pool, guests, and a class
// with `preempt`. Where there is no room, tiers are equal, and the order of the job's list decides.

#include "site/site.hpp"

namespace steward {

/// Gives each generated partition its wanted tier.
void place_tiers(Site& site);

/// Whether a job in `higher` may preempt one in `lower`, under preempt/partition_prio.
bool can_preempt(const Partition& higher, const Partition& lower);
/// Whether those of any partition can.
bool can_be_preempted(const Cluster& cluster, const Partition& partition);

}  // namespace steward
