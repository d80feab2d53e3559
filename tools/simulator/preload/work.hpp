#pragma once

// What the scenario knows of each job and Slurm does not: how long it runs, and its tag.

#include "../json.hpp"
#include "slurm.hpp"
#include "turns.hpp"

namespace steward::simulator {

/// Submits one line of the scenario's jobs, as sbatch would. Gives the id, or zero if it is
/// refused.
std::uint32_t submit(const Json& job);

const Json& tag_of(const job_record_t& job);
Time run_time_of(const job_record_t& job);
/// The id that the first job with this tag got, or zero.
std::uint32_t job_tagged(const Json& tag);

/// Forgets the jobs that Slurm has purged.
void forget_purged_jobs();

}  // namespace steward::simulator
