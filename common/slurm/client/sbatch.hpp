#pragma once

// Reads a command line of sbatch's, and the script that it names, with Slurm's own parser.

#include <memory>

#include "lang/job_options.hpp"
#include "model/job.hpp"

struct job_descriptor;

namespace steward {

struct Submission {
  struct Component {
    Job job;  ///< Without its user.
    JobOptions options;
    std::shared_ptr<job_descriptor> request;  ///< As sbatch would send it, but for its script.
  };
  std::vector<Component> components;
  Names warnings;
};

/// It needs slurm.conf. For some bad options Slurm prints why and ends the process, with status 1.
Result<Submission> read_submission(const Names& words);

}  // namespace steward
