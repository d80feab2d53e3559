#pragma once

// Carries out a plan of `steward reserve` with scontrol, whose keys the command passes on.

#include "placement/reserve_plan.hpp"

namespace steward {

struct Reserved {
  std::string name;
  NodeSet nodes;
  Names warnings;
};

Result<Names> creation_command(const Site& site, const ReserveRequest& request,
                               const ReservePlan& plan);
std::string for_a_shell(const Names& command);

/// Deletes the reservation again if Slurm has made it otherwise than planned.
Result<Reserved> create_reservation(const Site& site, const Names& command,
                                    const ReservePlan& plan);
/// Asks the controller, as slurm/update_requests.hpp describes, and waits for its answer.
Result<Reserved> update_reservation(const Site& site, const std::string& name,
                                    const ReservePlan& plan);

}  // namespace steward
