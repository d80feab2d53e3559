#pragma once

// The policy file on disk, as both the controller and the CLI meet it.

#include "base/files.hpp"
#include "base/result.hpp"

namespace steward {

struct PolicyFile {
  std::optional<std::string> source;  ///< Nothing if there is no such file.
  bool is_public = false;             ///< Its mode lets everyone read it.
};

/// Where the controller keeps a copy of the policy in force. It needs slurm.conf.
std::filesystem::path last_good_path();

/// A link that leads nowhere is an error, not a site without a policy.
Result<PolicyFile> load_policy_file(const std::filesystem::path& path);

/// Replaces `path` in one step, or removes it if `file` has no source.
Result<void> save_policy_file(const std::filesystem::path& path, const PolicyFile& file);

}  // namespace steward
