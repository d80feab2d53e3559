#pragma once

// What every command starts from: a policy, a cluster, and what the controller says of both.

#include "directory/lookup.hpp"
#include "output.hpp"
#include "site/site.hpp"
#include "slurm/client/client.hpp"
#include "slurm/client/controller_status.hpp"

namespace steward {

/// The controller takes an edit within about this time.
inline constexpr std::chrono::seconds kEditArrivesIn{3};
/// While a command waits for the controller.
inline constexpr std::chrono::milliseconds kAskEvery{200};

/// The options that every command takes.
struct Common {
  std::string conf;
  std::string policy;
  bool offline = false;
  std::string at;  ///< Only some commands take it.
  Style style;
};

enum class Source { kConfiguration, kController, kEither };

/// The policy, applied to the controller's cluster or else to slurm.conf's.
struct Context {
  std::filesystem::path conf_path;
  std::filesystem::path policy_path;
  std::optional<std::string> digest;  ///< Of the site's policy. Nothing if there is none.
  Roster roster;
  Findings of_amounts;  ///< Why a GrpTRES is not adopted, as far as is known here.
  std::optional<LiveCluster> live;
  /// Nothing if the controller was not asked, or lacks node_features/steward.
  std::optional<ControllerStatus> controller;
  Hidden hidden;  ///< With its nodes hidden, the controller answers, but there is no `live`.
  std::shared_ptr<const Site> site;
};

/// With the policy file's policy, or the controller's on a host that has no such file. The site may
/// have errors in its findings.
Result<Context> load_context(const Common& common, Source source);
/// With the policy that the controller has in force, if it is asked and there is no `--policy`. A
/// policy with errors is a failure.
Result<Context> load_sound_context(const Common& common, Source source);

/// For a context that was loaded from the files alone: asks the controller for its status, after
/// time for a fresh edit to arrive, and for its cluster. The site stays that of the files.
Result<void> add_controller(const Common& common, Context& context);

/// A date as the policy takes it, or a time such as `now+30days`.
Result<UnixTime> parse_at(const std::string& moment);

/// When the controller will have taken this file and those that it includes, at the latest. Nothing
/// if there is no such file.
std::optional<UnixTime> arrival_of(const std::filesystem::path& policy);

/// Fails, with the cause, if the caller sees only his own jobs.
Result<void> require_all_jobs(const Context& context);

/// The folder of Steward's plugins, which lies beside this program's.
std::filesystem::path plugin_folder();

}  // namespace steward
