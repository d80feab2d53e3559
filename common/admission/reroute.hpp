#pragma once

// The list of a job that was routed earlier: after a change of policy, or a requeue.

#include "admission/admit.hpp"

namespace steward {

/// How a job came by its list.
struct PastRoute {
  Names named;  ///< What routing started from: partitions, a class, or nothing.
  /// What it gave, as far as that still exists. A later job_submit plugin may have made another
  /// list of it.
  Names given;
};

/// Whether routing put a partition into the list that is not among those that the user `typed`.
bool is_routed(const Admission& admission, const Names& typed);
PastRoute past_route_of(const Admission& admission);

/// For a job that named no partition, and of which only the list and the named class are known.
/// Nothing if Slurm by itself could have given it that list. With `is_chained`, other plugins run
/// after Steward.
std::optional<PastRoute> inferred_route(const Site& site, std::string_view list,
                                        std::string_view named_class, bool is_chained);

struct Reroute {
  Names list;
  PastRoute route;
  std::optional<Refused> refusal;  ///< If set, `list` is the one that the job had.
};

/// `request.job.queued_in` is the job's list. Nothing else about the job changes. A list that
/// another plugin has edited only loses what the policy no longer gives, since that plugin cannot
/// be asked.
Reroute reroute(const Site& site, Request request, const PastRoute& past);

}  // namespace steward
