#pragma once

// Reads a submission, an update or a pending job as the core's Job. Job read lock.

#include "admission/admit.hpp"
#include "slurm/controller/state.hpp"

namespace steward {

/// Overlays what the request sets.
void read_request(const job_desc_msg_t& request, Job& job);
/// Likewise for what only rules read, as far as it is `wanted`. `record` is the job of an update.
void read_details(const job_desc_msg_t& request, const job_record_t* record, FieldSet wanted,
                  Job& job);
JobOptions options_of(const job_desc_msg_t& request);
/// A job as it stands, without its partitions.
Job job_of(const job_record_t& record);

}  // namespace steward
