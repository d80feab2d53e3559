#pragma once

// Slurm waits a minute for a missing Include, and then gives up. But a configuration repository has
// its files side by side, not in /etc/slurm, and has no steward.conf until `steward config` has
// run.

#include <filesystem>
#include <vector>
#include "base/result.hpp"

namespace steward {

struct ReadableConf {
  std::filesystem::path path;  ///< The file itself, or a copy that lasts as long as this process.
  bool lacks_steward_conf = false;
};

/// Points each missing Include at the file of its name beside slurm.conf, and leaves out that of a
/// steward.conf that is nowhere.
Result<ReadableConf> with_includes_found(const std::filesystem::path& conf);

/// The files that `conf` itself includes, as far as they exist, where it says or beside it.
std::vector<std::filesystem::path> includes_of(const std::filesystem::path& conf);

}  // namespace steward
