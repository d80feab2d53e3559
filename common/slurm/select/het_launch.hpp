#pragma once

#include "slurm/select/launch.hpp"

// Starts all components of a het job or none, and preempts only if all have found nodes. `job` is
// any of them. The scheduler's locks.

namespace steward {

Launch start_het_job(job_record_t& job, const Start& start);
/// False if the job is left to backfill: for its reservation or counted features, or for limits
/// that Slurm checks for one component at a time.
bool can_start_het_job(job_record_t& job);

}  // namespace steward
