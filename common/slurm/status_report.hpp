#pragma once

// What the controller tells clients about its policy, as lines of `scontrol show config`.

#include <map>
#include <optional>

#include "admission/tally.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"
#include "model/job.hpp"

namespace steward {

/// A larger policy is not published: each `scontrol show config` carries it.
inline constexpr std::size_t kLargestPublishedPolicy = std::size_t{128} << 10;

/// Some jobs, of which only the first few are named, and none under PrivateData=jobs.
struct SomeJobs {
  static constexpr std::size_t kMostNamed = 20;
  std::uint64_t count = 0;
  std::vector<JobId> ids;
  friend bool operator==(const SomeJobs&, const SomeJobs&) = default;
};

/// What the controller found when it last went through the jobs' lists of partitions.
struct ListStatus {
  static constexpr std::size_t kMostPartitions = 1000;
  std::uint64_t rounds = 0;  ///< How often this process has done so.
  SomeJobs unrouted;         ///< Pending jobs that the policy no longer routes.
  /// By partition, the jobs that run in another but list it too. Slurm shows clients no such list.
  std::map<std::string, SomeJobs> unseen;
  friend bool operator==(const ListStatus&, const ListStatus&) = default;
};

struct ControllerStatus {
  std::string digest;  ///< Of the policy in force. Empty if there is none.
  UnixTime since = 0;
  std::uint64_t failed_reloads = 0;
  std::string complaint;   ///< Why the controller's file is not in force. Empty if it is.
  std::string save_error;  ///< Why the last good copy is out of date. Empty if it is not.
  std::string directory;   ///< "ok", "slow" or "failing".
  std::uint64_t known_users = 0;
  /// The policy's text, if it has `publish` and is not too large.
  std::optional<std::string> source;
  Tally::Counts jobs = {};
  std::optional<ListStatus> lists = {};  ///< Nothing without job_submit/steward.
  /// In the order of the policy's `adopted_keys`, whose names may be private. Empty for one that is
  /// not known.
  std::vector<Tres> adopted = {};
  std::uint64_t refused_amounts = 0;  ///< The GrpTRES that are not followed.
  std::string history_error = {};
  friend bool operator==(const ControllerStatus&, const ControllerStatus&) = default;
};

using StatusLines = std::vector<std::pair<std::string, std::string>>;

StatusLines lines_of(const ControllerStatus& status);
/// Nothing if the lines are not Steward's. An older controller's leave most fields empty.
std::optional<ControllerStatus> status_from(const StatusLines& lines);

}  // namespace steward
