#pragma once

#include "slurm/select/stock.hpp"

// Chooses a job's nodes: within the guarantees, off restricted flavors, own nodes first, and by its
// node spec. Job and node write locks, partition read lock.

namespace steward {

/// False for nearly every job of a site without guarantees, owners or `only_for`.
bool needs_steering(const job_record_t& job) noexcept;
int choose_nodes(const JobTest& test);

void note_start(job_record_t& job);
void note_end(job_record_t& job);

}  // namespace steward
