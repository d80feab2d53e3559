#pragma once

#include "admission/verdict.hpp"

namespace steward {

/// Where a job may run, or why it may not. The answer points into `site`.
Verdict route(const Site& site, const Job& job, const Records& records = no_records(),
              Trace* trace = nullptr);

/// The longest that the job can hold its nodes.
Minutes length_of(const Job& job, const Routed& routed);

std::string partition_list(const Routed& routed);

/// The owners on whose nodes the job may run, in the order in which their nodes are tried.
struct OwnerOrder {
  Names ranked;
  Names others;  ///< Reached as a guest, in no order.
};
OwnerOrder owners_reached(const Site& site, const Routed& routed);

}  // namespace steward
