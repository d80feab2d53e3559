#pragma once

#include "base/thread.hpp"
#include "guarantee/plan.hpp"

namespace steward {

/// Remembers which jobs could not start although they fit, so that they neither keep a holder's
/// other jobs waiting nor are tried in every round.
class FailedStarts {
 public:
  void note(const Start& start, PendingJob::Tried how, const Scene& scene, const Holds& holds,
            Clock::time_point now);
  /// Marks the snapshot's jobs, but for a few that are due for another try. Gives whether any job
  /// will be due again soon.
  bool recall(Snapshot& snapshot, const Scene& scene, const Holds& holds, Clock::time_point now);

 private:
  struct Failure {
    GuaranteeIndex guarantee;
    PendingJob::Tried how;
    std::uint64_t print;  ///< Of what its guarantee had then.
    Clock::time_point when;
  };

  std::unordered_map<JobId, Failure> failures_;
};

}  // namespace steward
