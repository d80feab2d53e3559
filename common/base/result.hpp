#pragma once

#include <cstddef>
#include <string>
#include <tl/expected.hpp>
#include <utility>

#include "base/format.hpp"

namespace steward {

struct Error {
  std::string message;
  std::size_t column = 0;  ///< 1-based place in the parsed text; 0 if there is none.
};

template <typename T>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

template <typename... Args>
Failure fail_at(std::size_t column, fmt::format_string<const Args&...> pattern,
                const Args&... args) {
  return Failure(Error{text(pattern, args...), column});
}

template <typename... Args>
Failure fail(fmt::format_string<const Args&...> pattern, const Args&... args) {
  return fail_at(0, pattern, args...);
}

/// Passes on the error of a failed result, whose text began `offset` characters into the caller's.
template <typename T>
Failure failure_of(const Result<T>& result, std::size_t offset = 0) {
  Error passed = result.error();
  passed.column += passed.column > 0 ? offset : 0;
  return Failure(std::move(passed));
}

}  // namespace steward
