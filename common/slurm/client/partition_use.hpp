#pragma once

// Which partitions the controller's jobs have. Removing a partition can end those that list it.

#include "base/result.hpp"
#include "model/job.hpp"

namespace steward {

struct PartitionUse {
  JobId job = 0;
  bool is_pending = false;
  /// Slurm shows a job that has started with the one partition that it got, but keeps its whole
  /// list.
  Names partitions;
  bool named_none = false;
  UnixTime submitted = 0;
};

/// For each job that is not over.
Result<std::vector<PartitionUse>> load_partition_use();

}  // namespace steward
