#pragma once

// To update an array or a het job, Slurm passes one request to us for record after record, with our
// edits in it.

#include "limits/verdict.hpp"
#include "slurm/controller/state.hpp"

namespace steward {

/// Call it before the request is edited. A `refusal` holds for the later records too.
void save_request(job_desc_msg_t& request, std::optional<Refused> refusal = std::nullopt);
/// Takes back the edits and gives the refusal, if this is the request that this thread last saved.
std::optional<Refused> restore_request(job_desc_msg_t& request);

}  // namespace steward
