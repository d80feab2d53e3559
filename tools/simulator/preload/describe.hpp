#pragma once

// Slurm's own records, as JSON.

#include "../json.hpp"
#include "slurm.hpp"

namespace steward::simulator {

/// Which job it is.
Json describe_job(const job_record_t& job);
Json describe_start(const job_record_t& job);
Json describe_end(const job_record_t& job);
Json describe_pending(const job_record_t& job);
/// What the cluster has in all and, in a run with looks, its nodes and partitions.
Json describe_capacity();
/// The queue, the nodes that take no jobs, and the reservations.
Json describe_cluster();

}  // namespace steward::simulator
