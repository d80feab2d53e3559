#pragma once

#include "askers.hpp"
#include "commands.hpp"
#include "slurm/client/history.hpp"

// What `report` and `replay` share: the period, the users, and the line that shows progress.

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
Result<PastJobs> open_past_jobs(const Common& common, const PeriodOptions& options);
Result<void> read_past_jobs(const PastJobs& past, const JobVisitor& visit);

/// Asks the directory once for each user. A user for whom it fails has no name and no group.
const Identity* cached_user(Uid uid);

}  // namespace steward
