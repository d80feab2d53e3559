#pragma once

#include <functional>

#include "model/cluster.hpp"
#include "model/health.hpp"

namespace steward {

/// Gives the text of `scontrol show topology` for a partition's `Topology=`, or for the default.
using PrintTopology = std::function<std::string(const std::string& name)>;

/// Where partitions with different topologies share nodes, an island lies within one of each. A
/// node that its topology leaves out is on none.
Topology topology_of(const Cluster& cluster, const PrintTopology& print);

}  // namespace steward
