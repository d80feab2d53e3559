#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace steward {

inline constexpr std::size_t kLargestPolicy = std::size_t{2} << 20;
inline constexpr std::size_t kDeepestYaml = 16;
inline constexpr std::size_t kMostYamlValues = 200'000;  ///< With every alias written out.

/// A YAML value. Scalars stay text, so `4:00:00` and `no` mean what their key says.
struct Yaml {
  enum class Kind { kNull, kScalar, kList, kMap };
  Kind kind = Kind::kNull;
  std::string scalar;
  std::vector<Yaml> items;
  std::string key;  ///< Set on a map's items.
  std::size_t line = 1;
  std::size_t column = 1;
};

/// Resolves aliases and `<<` merges. An error's message starts with `LINE:COLUMN: `.
Result<Yaml> parse_yaml(std::string_view source);

}  // namespace steward
