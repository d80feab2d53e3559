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
  std::map<std::uint32_t, std::string> tres_names;  ///< By id, such as `gres/gpu:a100`.
  std::unordered_map<std::uint32_t, std::string> qos_names;
  ByName<double> usage_factors;  ///< By QOS.

  /// The amounts of a text such as `1=4,2=400`, under their names.
  [[nodiscard]] std::vector<std::pair<std::string_view, std::uint64_t>> amounts_in(
      std::string_view tres) const;
  /// Likewise: only CPUs, memory and GPUs, the last by type too.
  [[nodiscard]] Tres size_in(std::string_view tres) const;
};

/// Fails, with the cause, on a cluster without a slurmdbd that answers.
Result<History> open_history();

using JobVisitor = std::function<void(const PastJob&)>;
/// Is told the time from which all later records were eligible, and the records so far. The reading
/// stops if it says false.
using Progress = std::function<bool(UnixTime, std::size_t)>;

/// Visits once each record that `sacct -aXD` lists for the period, a job's first before its later
/// ones. Only one slice of the period is in memory at a time.
Result<void> read_history(const History& history, const TimeSpan& period, const JobVisitor& visit,
                          const Progress& progress);

}  // namespace steward
