#pragma once

// How `steward reserve --update` asks the controller for a change.
//
// Slurm has no request that changes a reservation's features. So the command creates a second
// reservation, far in the future, with the new filter and nodes. Only an operator can do that,
// which is all the authentication that the change needs. The controller applies it, and writes its
// answer into that reservation's features. The command reads the answer, and deletes it.

#include <string_view>

namespace steward {

/// The name of the reservation to change follows.
inline constexpr std::string_view kUpdateRequestPrefix = "steward-update.";

/// After the first come the ids of pending jobs that cannot run on the new nodes, and after the
/// second the cause. Neither can start a filter.
inline constexpr std::string_view kUpdateDone = "&done ";
inline constexpr std::string_view kUpdateRefused = "&refused ";

inline bool is_update_request(std::string_view reservation) {
  return reservation.starts_with(kUpdateRequestPrefix);
}

}  // namespace steward
