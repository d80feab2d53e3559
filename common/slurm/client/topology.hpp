#pragma once

#include "base/result.hpp"
#include "model/topology.hpp"

namespace steward {

/// By the controller's answers.
Result<Topology> load_topology(const Cluster& cluster);

}  // namespace steward
