#pragma once

#include "model/job.hpp"
#include "report/ticket.hpp"

// Where one job stands in the controller's queue.

namespace steward {

struct QueuedJob {
  JobId id = 0;      ///< Of its own record.
  Names partitions;  ///< Those that it has, whoever chose them.
  QueueState state;
};

/// `name` is as squeue prints it: `7`, an array's task `7_2`, or a het job's part `7+1`.
Result<QueuedJob> load_queued_job(const std::string& name);

/// The nodes that run any job. Their state tells that even where PrivateData hides the jobs.
Result<NodeSet> load_busy_nodes(const NodeTable& nodes);

}  // namespace steward
