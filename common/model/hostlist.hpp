#pragma once

#include <cstddef>
#include <string_view>

#include "base/result.hpp"
#include "base/strings.hpp"

namespace steward {

inline constexpr std::size_t kMostHosts = 200'000;

/// Expands `n[1-3],m07`. The size is computed first, so a huge range costs nothing.
/// Names consist of letters, digits and `marks`.
Result<Names> expand_hostlist(std::string_view hostlist, std::string_view marks = "-_.");

}  // namespace steward
