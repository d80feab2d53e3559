#pragma once

// The controller's reservations, for the commands that make, change and check them.

#include "placement/reservation_nodes.hpp"

namespace steward {

Result<std::vector<ReservationState>> load_reservation_states(const NodeTable& table);

}  // namespace steward
