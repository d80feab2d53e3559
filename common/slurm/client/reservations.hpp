#pragma once

// The controller's reservations, for the commands that make, change and check them.

#include "placement/reservation_nodes.hpp"
#include "slurm/glue.hpp"

namespace steward {

/// For the nodes of which it has only some cores.
std::map<NodeIndex, std::uint64_t> reserved_cpus(const reserve_info_t& info,
                                                 const NodeTable& table);

Result<std::vector<ReservationState>> load_reservation_states(const NodeTable& table);

}  // namespace steward
