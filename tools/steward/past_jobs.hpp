#pragma once

#include "askers.hpp"
#include "commands.hpp"
#include "slurm/client/history.hpp"

// What `report`, `replay` and `simulate` share: the period, the users, and the line that shows
// progress.

namespace steward {

struct PeriodOptions {
  std::string start;
  std::string end;
};
std::vector<Flag> period_flags(PeriodOptions& options);

struct PastJobs {
  Context context;
  TimeSpan period;
  History history;
};
/// The site may have errors in its findings.
Result<PastJobs> open_past_jobs(const Common& common, const PeriodOptions& options);
/// `on_slice` is told the time from which all later records were eligible.
Result<void> read_past_jobs(const History& history, const TimeSpan& period, const JobVisitor& visit,
                            const std::function<void(UnixTime)>& on_slice = {});

/// Moves the period's start to where slurmdbd still has the jobs, and gives a note if it did.
Result<std::string> leave_out_purged(const History& history, TimeSpan& period);

/// Asks the directory once for each user. A user for whom it fails has no name and no group.
const Identity* cached_user(Uid uid);

}  // namespace steward
