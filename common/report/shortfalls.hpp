#pragma once

// The guarantees that reservations leave without enough nodes.

#include "placement/reservation_nodes.hpp"
#include "site/site.hpp"

namespace steward {

/// One line for each guarantee and each set of reservations that are at fault together. With a
/// `culprit`, only where the reservation of that name adds to what is lacking.
Names shortfalls(const Site& site, std::vector<ReservationState> reservations,
                 const std::optional<std::string>& culprit = std::nullopt);

}  // namespace steward
