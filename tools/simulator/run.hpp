#pragma once

// Runs the installed slurmctld on virtual time. docs/simulator.md has the files and the records.

#include <filesystem>
#include <functional>

#include "base/result.hpp"
#include "base/strings.hpp"
#include "json.hpp"

namespace steward::simulator {

/// The name that the user who runs a simulation has in it. Users in no group have it as their
/// group.
inline constexpr const char* kSlurmUser = "steward-simulator";

struct Run {
  std::string name;  ///< For messages.
  /// Has the slurm.conf that `SiteConf` wrote, scenario.json and jobs.jsonl.
  std::filesystem::path folder;
  /// The simulator's own library first.
  std::vector<std::filesystem::path> libraries;
  std::function<void(const Json&)> on_record;
};

/// Runs at most four side by side, to their ends. If one fails, so do all.
Result<void> run_all(const std::vector<Run>& runs);

/// The errors that a run's controller has logged.
Names errors_of(const Run& run);

}  // namespace steward::simulator
