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
  std::string_view user_name;  ///< As its association has it, if it has any.
  std::string_view group;      ///< The one that it ran under.
  std::uint32_t array_id = 0;
  std::optional<std::uint32_t> task;
  std::uint32_t het_id = 0;
  std::uint32_t het_offset = 0;

  /// From when it was eligible until it started, was cancelled, or until now.
  TimeSpan waited;
  bool has_started = false;
  /// Slurm last held it for a limit, maintenance or the like, and not for busy nodes.
  bool was_held_by_limit = false;
  /// After the last three, the same job can have another record.
  enum class End { kNone, kDone, kPreempted, kRequeued, kResized } end = End::kDone;
  TimeSpan whole_run;  ///< Up to now, if it has not ended.
  std::int64_t suspended = 0;

  TimeSpan ran;              ///< Cut to the period that was asked for; empty if it did not run.
  std::int64_t seconds = 0;  ///< How much of `ran` it was not suspended.
  std::string_view nodes;    ///< A hostlist.
  std::uint64_t cpus = 0;
  std::uint64_t gpus = 0;
  Mebibytes memory = 0;
  std::uint64_t billing = 0;
  Tres gpu_types;             ///< As far as AccountingStorageTRES names them.
  std::string_view got_tres;  ///< With the database's ids, as in `1=4,4=1`; the next likewise.
  std::string_view asked_tres;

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

  [[nodiscard]] bool may_run_again() const { return end != End::kNone && end != End::kDone; }
};

/// What this site's database holds, by its release and settings.
struct HistoryScope {
  bool has_gpus = true;  ///< `AccountingStorageTRES=gres/gpu`
  bool has_comments = true;
  bool has_licenses = true;
  bool has_output_paths = true;
  bool hides_others = false;    ///< `PrivateData=jobs`, and the caller is no operator.
  bool hides_accounts = false;  ///< Likewise `users` or `accounts`.
  /// slurmdbd may purge the jobs that were submitted before this; the next likewise for events.
  UnixTime keeps_jobs_from = 0;
  UnixTime keeps_events_from = 0;
  std::int64_t longest_query = kNever;  ///< MaxQueryTimeRange, if it binds the caller.
};

/// Finds a user in the directory. The answer is never null, and outlives whoever asks.
using UserSource = std::function<const Identity*(Uid)>;

}  // namespace steward
