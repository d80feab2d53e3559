#pragma once

// Slurm 22.05 hides powered-down cloud nodes from its clients, unless PrivateData has `cloud`.

#include "model/node_table.hpp"

namespace steward {

/// Adds slurm.conf's cloud nodes that the controller has left out, as configured, and gives them.
NodeSet add_sleeping_nodes(NodeTable& table);

}  // namespace steward
