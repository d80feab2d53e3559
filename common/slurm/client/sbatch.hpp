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
    /// As sbatch would send it, but for its script. Null if sbatch would refuse its GRES.
    std::shared_ptr<job_descriptor> request;
  };
  std::vector<Component> components;
  Names warnings;
};

/// It needs slurm.conf. For some bad options Slurm prints why and ends the process, with status 1.
Result<Submission> read_submission(const Names& words);

}  // namespace steward
