#pragma once

// One try at routing a job, with one time limit.

#include "routing/classes.hpp"
#include "routing/listing.hpp"
#include "routing/ownership.hpp"

namespace steward {

/// `default_time` is for a job without a time. Without either, Slurm's own default stands.
Verdict attempt_route(const Fit& fit, const Records& records, const Named& named,
                      const Ownership& ownership, std::optional<Minutes> default_time,
                      Trace* trace);

/// Adds the steps that lead from the nodes of the offered partitions to those that suit the job.
void record_sizes(const Fit& fit, const Partitions& offered, const Partitions& kept, Trace& trace);

}  // namespace steward
