#pragma once

// How long a guarantee may keep a fitting job waiting. `status` tells it, and `report` checks it.

#include "model/accounting.hpp"
#include "site/site.hpp"

namespace steward {

/// The longest that the borrowers which are there now, or may come, keep the holder waiting. It
/// preempts only once the others have ended, so the two times add up.
std::chrono::seconds max_wait_of(const Site& site, const Guarantee& guarantee,
                                 const Records& records);

}  // namespace steward
