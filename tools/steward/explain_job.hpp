#pragma once

#include "commands.hpp"
#include "lang/job_options.hpp"

// The options with which `steward explain` describes a job, as sbatch spells them.

namespace steward {

struct JobDescription {
  std::string time;
  std::string time_min;
  std::string partition;
  std::string nodes;
  std::string memory;
  std::string memory_per_cpu;
  std::string memory_per_gpu;
  std::string gres;
  std::string gpus;
  std::string gpus_per_node;
  std::string gpus_per_task;
  std::string array;
  bool requeue = false;
  bool no_requeue = false;
  Names fields;  ///< Each is FIELD=VALUE.
  Job job;       ///< Takes the options that need no reading.
  JobOptions spank;
};

/// None of them goes with a job's id.
std::vector<Flag> job_flags(JobDescription& description);
/// The job, without its user.
Result<Job> described_job(const JobDescription& description, const NodeTable& nodes);

}  // namespace steward
