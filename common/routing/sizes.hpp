#pragma once

// A routed job gets no less memory, and no more CPUs, than its pool would have given it.

#include "limits/gates.hpp"
#include "routing/listing.hpp"

namespace steward {

/// Takes out of the route's partitions those that would resize the job, there or in the others, and
/// gives it a `memory` if that saves one. Those that the user `named` stay. Returns those that had
/// to go; the list is never left empty.
std::vector<Closed> keep_size(const Fit& fit, const Records& records, const Partitions& named,
                              Routed& routed);

/// "4000M per CPU", "8G per node" or "all of each node's".
std::string describe(const DefaultMemory& memory);

}  // namespace steward
