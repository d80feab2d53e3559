#pragma once

// What submissions and updates have in common.

#include "slurm/controller/route_notes.hpp"
#include "slurm/controller/runtime.hpp"

namespace steward {

/// Slurm refuses these lists too, but only after we would have worked through them.
std::optional<Refused> refusal_of_long_lists(const job_desc_msg_t& message);
/// Gives the request its user, who lasts as long as the answer does.
Directory::Found find_user(const Site& site, Request& request);
/// What is to be done with the request. An audit logs what would be done.
Admission decide(const Site& site, Request& request, JobId updated);

/// Gives Slurm's error code.
int refuse(const Refused& refused, char** message);
/// Whether the job is to have JOB_PART_ASSIGNED.
bool gets_mark(const Request& request, const Admission& admission);
std::optional<RouteNote> note_for(const Site& site, const Request& request,
                                  const Admission& admission, unsigned restarts);

}  // namespace steward
