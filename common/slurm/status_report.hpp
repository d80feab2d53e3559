#pragma once

// What the controller tells clients about its policy, as lines of `scontrol show config`.

#include <optional>

#include "admission/tally.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"

namespace steward {

/// A larger policy is not published: each `scontrol show config` carries it.
inline constexpr std::size_t kLargestPublishedPolicy = std::size_t{128} << 10;

struct ControllerStatus {
  std::string digest;  ///< Of the policy in force. Empty if there is none.
  UnixTime since = 0;
  std::uint64_t failed_reloads = 0;
  std::string complaint;   ///< Why the controller's file is not in force. Empty if it is.
  std::string save_error;  ///< Why the last good copy is out of date. Empty if it is not.
  std::string directory;   ///< "ok", "slow" or "failing".
  std::uint64_t known_users = 0;
  /// The policy's text, unless it is too large or its file is not for everyone to read.
  std::optional<std::string> source;
  Tally::Counts jobs = {};
  friend bool operator==(const ControllerStatus&, const ControllerStatus&) = default;
};

using StatusLines = std::vector<std::pair<std::string, std::string>>;

StatusLines lines_of(const ControllerStatus& status);
/// Nothing if the lines are not Steward's. An older controller's leave most fields empty.
std::optional<ControllerStatus> status_from(const StatusLines& lines);

}  // namespace steward
