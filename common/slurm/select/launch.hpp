#pragma once

#include <vector>

#include "slurm/controller/state.hpp"

namespace steward {

/// Highest tier first, as Slurm keeps them.
std::vector<part_record_t*> partitions_of(const job_record_t& job);

/// Tries to start one pending job as the main scheduler would on reaching it, with each of its
/// checks. A job that needs more than those is left to the schedulers. The scheduler's locks.
bool start_now(job_record_t& job);

}  // namespace steward
