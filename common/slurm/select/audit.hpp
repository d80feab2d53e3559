#pragma once

#include "slurm/select/guard.hpp"

namespace steward {

/// Logs what the audited guarantees would have had against a start that has just been chosen. Job
/// and node write locks, partition read lock.
void audit_start(const std::shared_ptr<const Site>& site, job_record_t& job, const NodeSet& nodes);

}  // namespace steward
