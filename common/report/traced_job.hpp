#pragma once

// One job of a file that `sacct -P` wrote, as a request that would get it the same again.

#include "base/units.hpp"
#include "report/parsable_table.hpp"

namespace steward {

/// A simulation passes through every second, so a mistyped year must not start one.
inline constexpr std::chrono::seconds kLongestTrace = std::chrono::days(5 * 365);

struct TracedSize {
  std::uint64_t nodes = 0;  ///< Zero if Slurm chose how many.
  std::uint64_t cpus = 0;
  Mebibytes memory = 0;  ///< In all; zero if unknown.
  /// In all, by a name such as `gpu` or `gpu:a100`.
  std::map<std::string, std::uint64_t> gres;
  std::string licenses;
  /// It asked for one node, which is also what the record of a job without -N says.
  bool may_have_named_no_nodes = false;
  friend bool operator==(const TracedSize&, const TracedSize&) = default;
};

struct TracedJob {
  std::string id;            ///< As written.
  std::uint64_t number = 0;  ///< Shared by an array's tasks, and by a het job's components.
  std::optional<std::uint32_t> task;
  std::optional<std::uint32_t> component;
  bool has_run = true;  ///< If not, only the id and the user are known.
  std::chrono::seconds elapsed{};

  /// What the tasks of one array have in common.
  struct Request {
    std::string user;
    UnixTime submitted = 0;
    UnixTime eligible = 0;
    std::optional<Minutes> time_limit;
    TracedSize size;
    std::string account;
    std::string partition;
    std::string qos;
    std::string name;
    std::string constraint;
    std::string reservation;
    std::string comment;
    std::string work_dir;
    std::string command_line;
    friend bool operator==(const Request&, const Request&) = default;
  } request;
};

/// Names the columns that the header lacks.
Result<void> check_job_columns(const TableHeader& header);
/// Nothing for the row of a step.
Result<std::optional<TracedJob>> traced_job_of(const TableRow& row);

}  // namespace steward
