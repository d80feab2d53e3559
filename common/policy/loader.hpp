#pragma once

#include <filesystem>
#include <optional>

#include "base/result.hpp"
#include "policy/policy.hpp"

namespace steward {

/// The keys that each part of the file takes, by the part's name; "" is the top level.
ByName<Names> policy_keys();

/// `source` may be a bundle. An error starts with `NAME:LINE:COLUMN: KEY: `.
Result<Policy> parse_policy(std::string_view source, const std::string& name);

/// A short name for one text of the policy, to tell whether the controller has this one.
std::string policy_digest(std::string_view source);

/// The file's bytes, cut just past the size limit. Nothing if there is no such file.
Result<std::optional<std::string>> read_policy_file(const std::filesystem::path& path);

}  // namespace steward
