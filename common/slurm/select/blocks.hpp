#pragma once

#include "model/node_set.hpp"

namespace steward {

/// The base blocks that have any of `nodes`, if the cluster's topology is topology/block. Slurm
/// tells them from 24.05. Node read lock.
std::vector<NodeSet> live_blocks(const NodeSet& nodes);

}  // namespace steward
