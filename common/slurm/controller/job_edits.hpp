#pragma once

// Writes an admission back into Slurm's request.

#include "admission/admit.hpp"
#include "slurm/controller/state.hpp"

namespace steward {

/// `asked` is the job as the request had it. An empty QOS is left out, for Slurm to fill in.
void write_edits(const Job& asked, const Admission& admission, job_desc_msg_t& request);

int error_code(Refused::Cause cause);

}  // namespace steward
