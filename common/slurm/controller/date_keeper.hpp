#pragma once

// Lets the policy's dates take effect, and keeps the dated nodes in the generated partitions.

#include "slurm/controller/runtime.hpp"

namespace steward {

void start_date_keeper();

/// Puts a policy in force and gives the partitions its dated nodes, in one step. It takes the
/// locks, and gives false if the controller is not serving.
bool enact(const std::shared_ptr<const PolicyInForce>& in_force);

/// For while Slurm reads its configuration, before any job is tested against a partition.
void restore_dated_nodes();

}  // namespace steward
