#pragma once

// Reads and changes the controller's reservations. Slurm guards them with the node lock.

#include "placement/reservation_nodes.hpp"
#include "slurm/controller/state.hpp"

#pragma weak last_resv_update

namespace steward {

/// Node read lock.
ReservationState state_of(const slurmctld_resv_t& reservation, UnixTime now);
/// Job and node read locks.
NodeUse live_node_use(UnixTime now);

// The rest need the scheduler's locks.

/// Gives a reservation of whole nodes these instead, with Slurm's own checks, state file and
/// accounting record. One that was made by a count stays so. On a failure nothing has changed.
Result<void> set_nodes(slurmctld_resv_t& reservation, const NodeSet& nodes);
/// Likewise, it leaves a reservation of nodes or cores with none, which Slurm allows nobody to ask
/// for.
Result<void> release_nodes(slurmctld_resv_t& reservation);
void set_features(slurmctld_resv_t& reservation, std::string_view features);
void delete_reservation(const std::string& name);

/// Those of `nodes` that are in a partition of each job that waits for the reservation.
NodeSet open_to_pending_jobs(const slurmctld_resv_t& reservation, NodeSet nodes);
/// The ids of its pending jobs that cannot run on its nodes as they are now.
Names stranded_jobs(const slurmctld_resv_t& reservation);

}  // namespace steward
