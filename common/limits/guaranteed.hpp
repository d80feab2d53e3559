#pragma once

// What others' guarantees leave for a job on an empty, healthy cluster. `length` is the longest
// that the job can hold its nodes.

#include "model/footprint.hpp"
#include "site/site.hpp"

namespace steward {

/// It is narrowed.
Claim claim_of(const Site& site, const Job& job, Minutes length, std::string_view partition);

/// The refusal for a job that is larger than its own guarantee's ceiling will ever be.
std::optional<std::string> why_above_ceiling(const Site& site, const Job& job, Minutes length,
                                             const Footprint& footprint);

/// The guarantees keep some of `nodes`, but which is open; so this leaves the job the ones that it
/// needs most. A job with `has_parts` needs nodes of several kinds, and is left all if it has
/// enough. If shares leave it too few CPUs or GPUs, or too little memory, it is left none.
NodeSet left_by_guarantees(const Site& site, const Job& job, Minutes length,
                           const Footprint& footprint, const NodeSet& nodes, bool has_parts);

/// The refusal for a job that `nodes` would suit, if it were not for the guarantees.
std::string why_guaranteed_to_others(const Site& site, const Job& job, Minutes length,
                                     const Footprint& footprint, const NodeSet& nodes);

}  // namespace steward
