#pragma once

// A policy and the files that it includes, as one text. So the digest, the last good copy, the
// history and `publish` cover all of them at once. Without `include`, it is the policy file itself.

#include <filesystem>

#include "base/result.hpp"
#include "base/strings.hpp"

namespace steward {

inline constexpr std::size_t kMostIncludedFiles = 4096;
inline constexpr std::size_t kLargestBundle = std::size_t{4} << 20;

/// It points into the bundle.
struct PolicyPart {
  std::string name;
  std::string_view source;
};

/// The policy file first, under `name`, and then the others, under their paths from its folder.
std::vector<PolicyPart> unbundle(std::string_view bundle, const std::string& name);
/// Whether the included files are in this text already.
bool is_bundled(std::string_view source);

struct IncludedFile {
  std::string path;  ///< From the policy's folder.
  std::string source;
};
std::string bundle(std::string policy, const std::vector<IncludedFile>& files);

/// The paths that one entry of `include` stands for, sorted.
Result<Names> files_matching(const std::filesystem::path& folder, const std::string& pattern);

}  // namespace steward
