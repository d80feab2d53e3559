#pragma once

// The groups that have bought an amount rather than nodes, as far as each GrpTRES tells.

#include "import/draft.hpp"

namespace steward {

/// Adds the draft's guarantees, and says why any other GrpTRES is none. Its classes are drafted.
void draft_guarantees(const Cluster& cluster, const Records& records, PolicyDraft& draft);

}  // namespace steward
