#pragma once

#include "guarantee/ledger.hpp"

// The cluster at a later time, if every job runs to its limit and no other starts.

namespace steward {

/// The times at which jobs end, in order. Any before `soonest` count as that.
std::vector<UnixTime> ends_from(const NodeUsage& usage, UnixTime soonest);

/// Takes off the jobs that have ended by `time`.
void advance(NodeUsage& usage, UnixTime time);

}  // namespace steward
