#pragma once

// The formatter itself is compiled once, in format.cpp. Its assertions would abort the controller.
#define FMT_ASSERT(condition, message) static_cast<void>(condition)
#include <fmt/core.h>

#include <string>

namespace steward {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

/// Formats with a pattern that is checked at compile time, so users' text is never a pattern.
template <typename... Args>
std::string text(fmt::format_string<const Args&...> pattern, const Args&... args) {
  return format_arguments(pattern, fmt::make_format_args(args...));
}

}  // namespace steward
