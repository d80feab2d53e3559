#pragma once

#include "base/result.hpp"
#include "model/cluster.hpp"

namespace steward {

/// The islands of model/islands.hpp, by the controller's answers.
Result<std::vector<NodeSet>> load_islands(const Cluster& cluster);

}  // namespace steward
