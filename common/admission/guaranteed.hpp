#pragma once

// What others' guarantees leave for a job on an empty, healthy cluster. `length` is the longest
// that the job can hold its nodes.

#include "model/job.hpp"
#include "site/site.hpp"

namespace steward {

/// No job can be denied more nodes than this.
inline std::size_t most_nodes_guaranteed(const Site& site) { return site.guaranteed_nodes; }

/// The guarantees keep some of `nodes`, but which is open; so this leaves the job the ones that it
/// needs most. A job with `has_parts` needs nodes of several kinds, and is left all if it has
/// enough.
NodeSet left_by_guarantees(const Site& site, const Job& job, Minutes length, const NodeSet& nodes,
                           bool has_parts);

/// The refusal for a job that `nodes` would suit, if it were not for the guarantees.
std::string why_guaranteed_to_others(const Site& site, const Job& job, Minutes length,
                                     const NodeSet& nodes);

}  // namespace steward
