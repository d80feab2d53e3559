#pragma once

// The controller's reservations, for the commands that make, change and check them.

#include "placement/reservation_nodes.hpp"

namespace steward {

Result<std::vector<ReservationState>> load_reservation_states(const NodeTable& table);

/// Whether Slurm adds nodes to `[a*1&b*1]` until it has NodeCnt. 22.05 stops at the counts' sum.
bool slurm_fills_counted_reservations();

}  // namespace steward
