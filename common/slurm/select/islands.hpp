#pragma once

#include "model/cluster.hpp"

namespace steward {

/// The islands of model/islands.hpp, by the controller's topology plugins. Node read lock.
std::vector<NodeSet> live_islands(const Cluster& cluster);

}  // namespace steward
