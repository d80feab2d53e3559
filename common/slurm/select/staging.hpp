#pragma once

#include "guarantee/steering.hpp"
#include "slurm/select/stock.hpp"

// For a plan or a preemption, cons_tres does not say how much it takes of each node. It does for a
// start. So it is shown a copy of its own books in which the jobs have ended, and asked for a
// start. Job and node write locks.

namespace steward {

/// Calls `ask` while cons_tres sees the cluster as the offer supposes it: without the jobs that are
/// gone, and with only so much free of some nodes. It gets the test with those nodes' other cores
/// excluded, beside the cores of reservations.
int ask_as_if(const NodeOffer& offer, const Ledger& ledger, JobTest test,
              const std::function<int(const JobTest&)>& ask);

}  // namespace steward
