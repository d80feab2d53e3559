#pragma once

// What the controller says of Steward, and what it keeps from the caller. Call
// `open_configuration` and `controller_answers` first.

#include "base/result.hpp"
#include "slurm/status_report.hpp"

namespace steward {

/// Nothing if node_features/steward is not active, since only that plugin can tell.
Result<std::optional<ControllerStatus>> load_controller_status();

/// What PrivateData keeps from the caller. An operator sees everything.
struct Hidden {
  bool jobs = false;
  bool nodes = false;  ///< Or partitions.
  bool reservations = false;
};
Hidden hidden_from_caller();

}  // namespace steward
