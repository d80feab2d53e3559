#pragma once

#include <set>

#include "slurm/select/launch.hpp"

namespace steward {

/// Starts all components of a het job or none, and preempts only if all have found nodes. The
/// scheduler's locks.
class HetLauncher {
 public:
  /// `job` is any of the components.
  Launch start_now(job_record_t& job, const Start& start);

 private:
  /// Those whose start broke off, by a limit that only all components together exceed. They are
  /// left to backfill.
  std::set<JobId> broken_off_;
};

}  // namespace steward
