#pragma once

#include <memory>

#include "report/past_job.hpp"

// Past jobs, from slurmdbd.

namespace steward {

/// `--start` and `--end` in sacct's forms. Without an end, and at the latest, it ends now.
Result<TimeSpan> parse_period(const std::string& start, const std::string& end);

/// A connection, with what is needed to read its records.
struct History {
  std::shared_ptr<void> database;
  std::string cluster;
  HistoryScope scope;
  std::uint32_t gpu_tres = 0;
  std::unordered_map<std::uint32_t, std::string> qos_names;
};

/// Fails, with the cause, on a cluster without a slurmdbd that answers.
Result<History> open_history();

using JobVisitor = std::function<void(const PastJob&)>;
/// Is told the part of the period that is done, and the records so far.
using Progress = std::function<void(double, std::size_t)>;

/// Visits once each record that `sacct -aXD` lists for the period, a job's first before its later
/// ones. Only one slice of the period is in memory at a time.
Result<void> read_history(const History& history, const TimeSpan& period, const JobVisitor& visit,
                          const Progress& progress);

}  // namespace steward
