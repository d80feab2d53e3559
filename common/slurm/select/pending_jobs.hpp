#pragma once

#include "guarantee/plan.hpp"
#include "slurm/select/guard.hpp"

namespace steward {

/// The controller's queue, for one plan. The scheduler's locks, for as long as it lives.
struct PendingJobs {
  Snapshot snapshot;
  std::vector<job_record_t*> records;  ///< Of the snapshot's queue.
  std::vector<bool> has_queue;         ///< By guarantee: any job of it is pending.
};

/// Walks all jobs, and lets the guard follow backfill's plans on the way. The guard must be fresh.
PendingJobs gather_pending_jobs(Guard& guard, const Policy& policy);

}  // namespace steward
