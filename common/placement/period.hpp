#pragma once

// When a reservation holds its nodes, repetitions included.

#include "base/units.hpp"

namespace steward {

enum class Repeats { kNever, kHourly, kDaily, kWeekdays, kWeekends, kWeekly };

struct Period {
  UnixTime start = 0;
  UnixTime end = 0;
  Repeats repeats = Repeats::kNever;
};

/// Whether the two ever hold at the same moment. Days count as 24 hours, so around a change to or
/// from summer time Slurm has the last word.
bool overlap(const Period& a, const Period& b);

}  // namespace steward
