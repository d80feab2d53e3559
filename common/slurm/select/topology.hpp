#pragma once

#include "model/topology.hpp"

namespace steward {

/// By the controller's topology plugins. Node read lock.
Topology live_topology(const Cluster& cluster);

}  // namespace steward
