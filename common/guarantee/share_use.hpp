#pragma once

#include "guarantee/holds.hpp"

namespace steward {

/// What other holders use of each node within their shares. It is theirs again when their jobs end,
/// so a job must not be planned on it. Of a holder beyond its share, the jobs that end last count.
std::map<NodeIndex, Tres> shares_in_use(const Scene& scene, const Claim& claim);

}  // namespace steward
