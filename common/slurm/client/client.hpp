#pragma once

#include <filesystem>

#include "model/cluster.hpp"
#include "model/health.hpp"
#include "model/job.hpp"
#include "model/reservation.hpp"
#include "policy/plugins.hpp"
#include "report/job_info.hpp"

// What the CLI learns from slurm.conf and from the controller, through Slurm's own library.

namespace steward {

/// The given slurm.conf, or else the one that Slurm's clients would use.
std::filesystem::path configuration_path(const std::string& given);
/// Parses that file.
/// Slurm's parser ends the process on a bad file, with its own message.
Result<std::filesystem::path> open_configuration(const std::string& path);
/// Parses this one in place of any that is open. Nothing may talk to Slurm's daemons afterwards.
Result<void> switch_configuration(const std::filesystem::path& path);
bool has_configuration();
/// Whether slurm.conf includes a steward.conf that has not been written yet.
bool lacks_steward_conf();
bool controller_answers();
/// The Slurm release that Steward was built for.
std::string_view built_for_slurm();

struct Settings {
  Names plugin_dirs;
  Names node_features_plugins;  ///< Without `node_features/`; the next likewise.
  Names job_submit_plugins;
  std::string select_type;
  bool enforces_accounts = false;
};
Settings configured_settings();

struct ControllerReport {
  std::string slurm_version;
  Plugins plugins;
  bool knows_select = false;  ///< Only node_features/steward can tell.
};
Result<ControllerReport> ask_controller();

struct ReservationInfo {
  std::string name;
  std::string features;
  Reservation place;
  NodeSet nodes;
  UnixTime start = 0;
  UnixTime end = 0;
};

struct LiveCluster {
  std::shared_ptr<const Cluster> cluster;
  Health health;
  NodeSet down;
  std::vector<ReservationInfo> reservations;
};
Result<LiveCluster> load_cluster();

/// One job, or all that the caller may see.
Result<std::vector<JobInfo>> load_jobs(const NodeTable& nodes,
                                       std::optional<JobId> id = std::nullopt);

/// Slurm's forms of a moment, such as `now+1hour`.
std::optional<UnixTime> parse_moment(const std::string& moment);

}  // namespace steward
