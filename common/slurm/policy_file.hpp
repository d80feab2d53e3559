#pragma once

// The policy file on disk, as both the controller and the CLI meet it.

#include "base/files.hpp"
#include "policy/includes.hpp"

namespace steward {

struct PolicyFile {
  std::optional<std::string> source;  ///< A bundle. Nothing if there is no such file.
  bool is_public = false;             ///< The modes let everyone read all of it.
};

/// Where the controller keeps a copy of the policy in force. It needs slurm.conf.
std::filesystem::path last_good_path();

/// The folder of the policies that were in force. It needs slurm.conf.
std::filesystem::path history_path();

/// Tells when a policy, or any file that it includes, is written, added or removed.
class PolicyStamper {
 public:
  using Stamp = std::vector<FileStamp>;

  explicit PolicyStamper(std::filesystem::path path) : path_(std::move(path)) {}
  Stamp stamp();

 private:
  std::filesystem::path path_;
  std::optional<FileStamp> read_;  ///< Of the policy file, when `includes_` were read from it.
  std::vector<Include> includes_;
};

/// With the files that it includes. A link that leads nowhere is an error, not a site without a
/// policy.
Result<PolicyFile> load_policy_file(const std::filesystem::path& path);

/// Replaces `path` in one step, or removes it if `file` has no source.
Result<void> save_policy_file(const std::filesystem::path& path, const PolicyFile& file);

}  // namespace steward
