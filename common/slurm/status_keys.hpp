#pragma once

#include <string_view>

// What node_features/steward adds to `scontrol show config`.

namespace steward {

inline constexpr std::string_view kPolicyKey = "StewardPolicy";
inline constexpr std::string_view kJobSubmitKey = "StewardJobSubmit";
inline constexpr std::string_view kSelectKey = "StewardSelect";
inline constexpr std::string_view kVersionKey = "StewardVersion";
inline constexpr std::string_view kActive = "active";

}  // namespace steward
