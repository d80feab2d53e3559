#pragma once

#include "site/site.hpp"

namespace steward {

/// Adds the partitions through which Slurm itself enforces the site's ownership.
void lay_out_partitions(Site& site, const Roster& roster);
/// A step of that. Gives its place among the managed partitions.
std::size_t add_partition(Site& site, ManagedPartition managed);

/// A partition's gates, without the one that slurm.conf gives every partition.
PartitionAccess own_gates(const Partition& partition, const ClusterSettings& settings);

/// The entry of the policy that asks for the partition.
const Place& place_of(const Site& site, const ManagedPartition& managed);

/// What `partition_options` says of a generated partition, each setting once.
std::vector<Setting> options_for(const Policy& policy, const std::string& partition);

}  // namespace steward
