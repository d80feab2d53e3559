#pragma once

#include <cstring>

#include "admission/verdict.hpp"
#include "slurm/controller/state.hpp"

// A submission or an update, as the core's Job and back. Job, node and partition read locks.

namespace steward {

/// Overlays what the request sets.
void read_request(const job_desc_msg_t& request, const Site& site, Job& job);
/// A pending job as it stands, without its partitions.
Job job_of(const job_record_t& record);

/// False if `apply_options` surely has nothing to do.
inline bool may_have_options(const job_desc_msg_t& request) {
  return request.spank_job_env_size != 0 || request.req_nodes != nullptr ||
         request.features != nullptr ||
         (request.script != nullptr && std::strstr(request.script, "#PBS") != nullptr);
}
/// Turns the SPANK options, and a Torque spec that sbatch or qsub has flattened, into features and
/// a size.
Result<void> apply_options(job_desc_msg_t& request, const Site& site);
/// Checks that the request's size agrees with a spec among its features, and completes it.
Result<void> apply_spec(job_desc_msg_t& request, const Site& site, std::string_view features,
                        const ResourceRequest& resources);

std::string default_account(Uid uid);
std::string default_qos(const job_record_t& record);
int error_code(Refused::Cause cause);

}  // namespace steward
