#pragma once

#include "admission/verdict.hpp"

namespace steward {

/// The partitions that the job's owners and time allow, best first, whatever its size.
Verdict route_by_ownership(const Site& site, const Job& job, Trace* trace);

}  // namespace steward
