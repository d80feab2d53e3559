#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "model/user.hpp"
#include "report/time_span.hpp"

// What slurmdbd remembers of jobs.

namespace steward {

/// One record. A job has another one for each requeue and each resize. The texts last only as
/// long as the call that is given the record.
struct PastJob {
  std::uint32_t id = 0;
  Uid uid = 0;
  UnixTime submitted = 0;
  std::string_view account;
  std::string_view partition;  ///< Where it ran; or its list, if it never did.
  std::string_view qos;

  TimeSpan ran;              ///< Cut to the period that was asked for; empty if it did not run.
  std::int64_t seconds = 0;  ///< How much of `ran` it was not suspended.
  std::string_view nodes;    ///< A hostlist.
  std::uint64_t cpus = 0;
  std::uint64_t gpus = 0;
  Mebibytes memory = 0;

  std::optional<Minutes> time_limit;
  std::uint64_t asked_nodes = 0;
  std::uint64_t asked_cpus = 0;
  std::uint64_t asked_gpus = 0;
  Mebibytes memory_per_node = 0;
  Mebibytes memory_per_cpu = 0;
  std::string_view name;
  std::string_view constraint;
  std::string_view reservation;
  std::string_view work_dir;
  std::string_view wckey;
  std::string_view comment;
  std::string_view licenses;
  std::string_view output;
  std::string_view error;
  std::string_view command_line;  ///< Such as `sbatch -p gpu job.sh`; no #SBATCH line is in it.
};

/// What this site's database holds, by its release and settings.
struct HistoryScope {
  bool has_gpus = true;  ///< `AccountingStorageTRES=gres/gpu`
  bool has_comments = true;
  bool has_licenses = true;
  bool has_output_paths = true;
  bool hides_others = false;  ///< `PrivateData=jobs`, and the caller is no operator.
};

/// Finds a user in the directory. The answer is never null, and outlives whoever asks.
using UserSource = std::function<const Identity*(Uid)>;

}  // namespace steward
