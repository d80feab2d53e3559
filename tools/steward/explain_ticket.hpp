#pragma once

#include "guarantee_status.hpp"
#include "slurm/client/queued_job.hpp"

// The first part of `steward explain JOBID`: where the job stands, and what it waits for.

namespace steward {

/// `suitable` are the nodes that the job may run on, and `held` those of them that guarantees keep
/// for others. `now` is null where PrivateData hides jobs or nodes.
Result<Json> ticket_json(const Context& context, const std::string& name, const QueuedJob& queued,
                         const Job& job, const NodeSet& suitable, const NodeSet& held,
                         const Occupancy* now);

void print_ticket(const Json& answer);

}  // namespace steward
