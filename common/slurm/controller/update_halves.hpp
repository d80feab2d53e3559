#pragma once

// Slurm applies an update field by field, and keeps what it has applied when it refuses the rest.

#include "admission/admit.hpp"
#include "slurm/controller/state.hpp"

namespace steward {

/// A refusal if Slurm may stop at a point where the job breaks a rule. `update` has our edits, and
/// `request` is what `admit` was asked about it. Job read lock.
std::optional<Refused> refusal_of_halves(const Site& site, const Request& request,
                                         const Admission& admission, const job_desc_msg_t& update,
                                         const job_record_t& record);

}  // namespace steward
