#pragma once

// `steward simulate --start`: a period of the site's past, as the inputs of a simulation.

#include <deque>

#include "past_jobs.hpp"
#include "simulate/job_tag.hpp"

namespace steward {

/// The policy, the outages and the reservations come into force during this time before the period.
inline constexpr UnixTime kSettling = 40;

/// One run of a job, as it really was.
struct ActualRun {
  JobTag tag;
  TimeSpan ran;
  std::int64_t seconds = 0;  ///< Without its suspensions.
  std::uint64_t cpus = 0;
  std::uint64_t gpus = 0;
  bool is_first = false;  ///< Its wait counts.
  bool is_lost = false;
  bool is_preempted = false;
};

struct InheritedJob {
  TracedJob job;
  std::string nodes;
  TimeSpan ran;
};

struct SiteHistory {
  TimeSpan period;
  Submitters submitters;
  std::deque<ActualRun> runs;
  std::vector<InheritedJob> running;  ///< At the period's start.
  Json usage = Json::array();         ///< Of fair share then, as a scenario has it.
};

struct SimulationInputs;

/// Fills in the inputs' jobs, history and accounts, and adds to their events and notes.
Result<void> read_site_history(const Common& common, const PeriodOptions& options,
                               SimulationInputs& inputs);

}  // namespace steward
