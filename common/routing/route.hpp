#pragma once

// Which partitions a job gets, with which time and QOS.

#include "limits/fit.hpp"

namespace steward {

/// Where a job may run, or why it may not. The answer points into the site.
Verdict route(const Fit& fit, const Records& records = no_records(), Trace* trace = nullptr);

/// The longest that the job can hold its nodes.
Minutes length_of(const Job& job, const Routed& routed);

/// Why one of the route's partitions could never start the job, by its gates or its nodes.
std::optional<std::string> why_unsuited(const Fit& fit, const Records& records,
                                        const Routed& routed, const Partition& partition);

std::string partition_list(const Routed& routed);

/// The owners on whose nodes the job may run, in the order in which their nodes are tried.
struct OwnerOrder {
  Names ranked;
  Names others;  ///< Reached as a guest, in no order.
};
OwnerOrder owners_reached(const Site& site, const Routed& routed);

}  // namespace steward
