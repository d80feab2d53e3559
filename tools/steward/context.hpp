#pragma once

#include "output.hpp"
#include "slurm/client/client.hpp"

namespace steward {

/// The options that every command takes.
struct Common {
  std::string conf;
  std::string policy;
  bool offline = false;
  Style style;
};

enum class Source { kConfiguration, kController, kEither };

/// The policy, applied to the controller's cluster or else to slurm.conf's.
struct Context {
  std::filesystem::path policy_path;
  std::optional<std::string> digest;  ///< Nothing if there is no policy file.
  Roster roster;
  std::optional<LiveCluster> live;
  std::shared_ptr<const Site> site;
};

/// The site may have errors in its findings.
Result<Context> load_context(const Common& common, Source source);
/// As `load_context`, but a policy with errors is a failure.
Result<Context> load_sound_context(const Common& common, Source source);

/// The folder of Steward's plugins, which lies beside this program's.
std::filesystem::path plugin_folder();

/// Who holds which nodes, as the select wrapper counts.
struct Occupancy {
  std::vector<JobInfo> jobs;
  std::unordered_map<Uid, Identity> users;
  Ledger ledger;
  std::vector<std::size_t> waiting_jobs;  ///< For each holder.
  std::optional<Holdings> holdings;
};
Result<Occupancy> load_occupancy(const Context& context);

}  // namespace steward
