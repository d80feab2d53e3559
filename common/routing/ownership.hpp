#pragma once

#include "routing/job.hpp"

namespace steward {

/// The partitions that the job's owners and time allow, best first, whatever its size.
Verdict route_by_ownership(const Site& site, const Job& job, Trace* trace);

}  // namespace steward
