#pragma once

// The time limit of a routed job that asked for none.

#include "limits/gates.hpp"
#include "routing/classes.hpp"
#include "routing/ownership.hpp"

namespace steward {

/// The time to try first. Nothing leaves it to Slurm.
std::optional<Minutes> first_time(const Fit& fit, const Records& records, const Named& named,
                                  const Ownership& ownership);

/// The shorter times that would open another partition to the job, longest first.
std::vector<Minutes> shorter_times(const Fit& fit, const Records& records,
                                   const Ownership& ownership, Minutes below);

}  // namespace steward
