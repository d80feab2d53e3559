#pragma once

// Slurm picks a reservation's nodes from one partition. This finds one that has enough.

#include <functional>

#include "site/site.hpp"

namespace steward {

/// The nodes that a reservation would get in a partition, if it has enough.
using PickIn = std::function<std::optional<NodeSet>(const Partition&)>;

/// The best partition for which `pick` succeeds, or null. Best is one that takes jobs, then takes
/// the fewest owned nodes, then is open to everyone, then has the most of `matching` to replace a
/// node from; ties go by the partitions' order.
const Partition* find_partition_with(const Site& site, const NodeSet& matching, const PickIn& pick);

/// One line for each owner of some of `nodes`.
Names describe_owned(const Site& site, const NodeSet& nodes);

}  // namespace steward
