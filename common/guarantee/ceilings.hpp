#pragma once

#include "guarantee/steering.hpp"

// A guarantee with a ceiling is also the most that its holder's jobs get.

namespace steward {

/// The guarantee whose ceiling the job has to wait for, if there is one.
std::optional<GuaranteeIndex> ceiling_in_the_way(const Ledger& ledger, const Scene& scene,
                                                 const JobShape& shape);

/// Takes from the offer what would lift the job above a ceiling, where that is known beforehand.
void keep_under_ceilings(NodeOffer& offer, const Ledger& ledger, const Scene& scene,
                         const JobShape& shape);

/// The exact answer. The room that other jobs have preempted for counts as theirs.
bool is_under_ceilings(const Forecast& forecast, const Allocation& job);

}  // namespace steward
