#pragma once

#include <functional>

#include "model/cluster.hpp"

// Slurm gives a job no nodes of two fabrics that no switch joins, and of no more blocks than its
// size calls for. Both are called islands here.

namespace steward {

/// Gives the text of `scontrol show topology` for a partition's `Topology=`, or for the default.
using PrintTopology = std::function<std::string(const std::string& name)>;

/// Where partitions with different topologies share nodes, an island lies within one of each. A
/// node that its topology leaves out is on none. Nothing, if no topology divides the nodes.
std::vector<NodeSet> islands_of(const Cluster& cluster, const PrintTopology& print);

}  // namespace steward
