#pragma once

// Where the controller's records of jobs differ from requests. Job read lock.

#include "slurm/controller/state.hpp"
#include "slurm/jobs.hpp"

namespace steward {

ResourceRequest resources_of(const job_record_t& record);
/// A job as it stands, without its partitions.
Job job_of(const job_record_t& record);

}  // namespace steward
