#pragma once

// slurm.conf has the generated partitions without their dated nodes, so that those stay closed
// without the plugins. And before nodes become an owner's, long jobs of others keep off them.

#include "site/site.hpp"

namespace steward {

/// Gives the site a cluster whose generated partitions have the dated nodes of its time.
void give_dated_nodes(Site& site);

/// Whether a job of this length, in this partition, could be on the nodes once they have arrived.
bool may_stay(const Site& site, const Arrival& arrival, const Job& job, std::string_view partition,
              Minutes length);

/// The arrivals within the notice that a job has to keep off, if it starts now.
std::vector<const Arrival*> arrivals_in_the_way(const Site& site, const Job& job,
                                                const Partition& partition, Minutes length,
                                                UnixTime now);

}  // namespace steward
