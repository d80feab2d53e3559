#pragma once

// The jobs of the file, as the simulator's submissions.

#include <set>

#include "model/cluster.hpp"
#include "report/time_span.hpp"
#include "simulate/inputs.hpp"

namespace steward {

struct JobTrace {
  std::uint64_t jobs = 0;
  TimeSpan submissions;
  std::optional<TimeSpan> period;  ///< If set, use is measured in it alone.
  std::vector<Submitter> submitters;
};

/// Writes `folder`/jobs.jsonl, in the order of submission, and running.jsonl beside it. It adds to
/// the inputs' notes. Of each job, only its place in that order stays in memory.
Result<JobTrace> write_trace(SimulationInputs& inputs, const Cluster& cluster,
                             const std::filesystem::path& folder);

}  // namespace steward
