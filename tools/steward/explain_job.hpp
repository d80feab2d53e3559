#pragma once

#include "model/node_table.hpp"
#include "slurm/client/sbatch.hpp"

// The job that `steward explain` is told of.

namespace steward {

struct JobDescription {
  Names words;   ///< As for sbatch.
  Names fields;  ///< Each is FIELD=VALUE.
  bool is_interactive = false;
};

Result<Submission> described_job(const JobDescription& description, const NodeTable& nodes);

}  // namespace steward
