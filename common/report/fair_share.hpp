#pragma once

// What past jobs still weigh in Slurm's fair share at some moment.

#include "report/time_span.hpp"

namespace steward {

struct FairShare {
  enum class Reset { kNone, kDaily, kWeekly, kMonthly, kQuarterly, kYearly };

  std::int64_t half_life = 0;  ///< Zero if usage does not decay.
  Reset reset = Reset::kNone;

  /// From the last reset, but five half-lives or a year at most.
  [[nodiscard]] TimeSpan remembered_at(UnixTime time) const;
  /// The seconds of a run, each as much as is left of it at `time`.
  [[nodiscard]] double decayed(const TimeSpan& ran, UnixTime time) const;
};

}  // namespace steward
