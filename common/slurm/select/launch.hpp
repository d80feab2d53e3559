#pragma once

#include "slurm/select/guarded_choice.hpp"

// Starts one pending job as Slurm's schedulers would on reaching it. docs/architecture.md lists
// their checks, and where each is made. The scheduler's locks.

namespace steward {

/// The checks of the job itself: its state, holds, dependencies, begin time and array limit.
bool is_ready(job_record_t& job);
/// It takes the licences' mutex, which Slurm does not hold while it selects nodes.
bool has_free_licences(job_record_t& job);
/// Those of its account, QOS, partition and licences. True if any of its choices passes.
bool is_within_limits(job_record_t& job);
/// False for a job that is too late for its deadline.
bool can_pass_queue(const job_record_t& job);
/// How many tasks of an array may start now; 1 for other jobs.
std::size_t startable_tasks(const job_record_t& job);

/// Makes the checks of the job itself, and of its account and licences.
bool may_be_started(job_record_t& job);
/// Tries each partition, QOS and `--prefer` in turn, within its limits. Gives whether the job has
/// started, has preempted, or has found nodes in a rehearsal.
bool try_to_start(job_record_t& job, const Start& start, StartingAhead::Mode mode);

enum class Launch { kStarted, kPreempting, kFailed };

/// Does both, for a job that is no het job.
Launch start_now(job_record_t& job, const Start& start,
                 StartingAhead::Mode mode = StartingAhead::Mode::kStart);

}  // namespace steward
