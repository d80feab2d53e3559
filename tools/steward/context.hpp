#pragma once

#include "output.hpp"
#include "site/site.hpp"
#include "slurm/client/client.hpp"
#include "slurm/users/lookup.hpp"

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

}  // namespace steward
