#pragma once

// What a job's constraint asks for and Slurm does not see to: an order of nodes, a term beside
// counts, and alternatives that Slurm can tell apart only by whole lines of slurm.conf.
// Job and node write locks.

#include <functional>

#include "slurm/select/stock.hpp"

namespace steward {

/// False for a job whose constraint has no brackets, counts or order term. It costs a string scan.
bool has_special_features(const job_record_t& job) noexcept;

/// Calls `next`, once or more, with the nodes and weights that the job's constraint asks for. The
/// order lies below the bits of `sched_weight` in which `next` may rank the nodes.
int test_with_features(const JobTest& test, const std::function<int(const JobTest&)>& next);

}  // namespace steward
