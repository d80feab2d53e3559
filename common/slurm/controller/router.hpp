#pragma once

#include "admission/admit.hpp"
#include "slurm/controller/runtime.hpp"

namespace steward {

// The hooks of job_submit/steward. Both give Slurm's error code, and a refusal's text.

/// Job, node and partition read locks; concurrent from 24.11.
int route_submission(job_desc_msg_t& message, Uid submitter, char** note);
/// Job and node write locks.
int route_update(job_desc_msg_t& message, job_record_t& record, Uid submitter, char** note);

}  // namespace steward
