#pragma once

// Nodes that slurm.conf alone cannot list: those that register later, and those of a block or a
// switch. A generated partition follows them by naming what the site's own partition names.

#include "site/site.hpp"

namespace steward {

/// The site's partitions with such nodes, of which the generated one is to have all.
std::vector<const Partition*> followed_by(const Site& site, const ManagedPartition& managed);

/// The generated partition's `Nodes=`.
std::string nodes_setting(const Site& site, const ManagedPartition& managed);

/// One line for each owner whose nodes can come later, and would then be in no generated partition.
Names unfollowed_owners(const Site& site);

}  // namespace steward
