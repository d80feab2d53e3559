#pragma once

// The file that `$PBS_NODEFILE` names. It is made on each node, from the job's variables.

#include <functional>
#include <map>

#include "base/result.hpp"

namespace steward {

using Environment = std::function<std::string(const std::string& name)>;

/// job_submit gives this to the job of a PBS script: its tasks per node, or 0 to follow Slurm's
/// layout. The batch step takes it away again, so that no other job inherits it.
inline constexpr const char* kPbsTasksVariable = "STEWARD_PBS_PPN";

/// For the batch step of such a job, the variables that a node spec would have given it. Each
/// component of a heterogeneous job is a part.
std::map<std::string, std::string> parts_of_pbs_job(const Environment& environment);

/// One line for each task, in the spec's order, from what `part_environment` gave the job.
/// Empty for a job without a spec.
Result<std::string> node_file(const Environment& environment);

}  // namespace steward
