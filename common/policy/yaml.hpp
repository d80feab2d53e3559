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
  std::string key;       ///< Set on a map's items.
  std::size_t line = 1;  ///< Of the key, if there is one.
  std::size_t column = 1;
  std::size_t value_line = 1;
  std::size_t value_column = 1;
  std::uint32_t file = 0;  ///< Its place among the policy's files.
  bool is_quoted = false;  ///< Or written as a block, after `|` or `>`.
};

/// What values cost once their aliases are written out.
struct YamlBulk {
  std::size_t values = 0;
  std::size_t bytes = 0;
};

/// Resolves aliases and `<<` merges. `spent` counts on over all files of a policy. An error's
/// message starts with `LINE:COLUMN: `.
Result<Yaml> parse_yaml(std::string_view source, std::uint32_t file, YamlBulk& spent);

/// The line and the column in `source` of a scalar's character, which counts from 1.
std::pair<std::size_t, std::size_t> position_in(std::string_view source, const Yaml& scalar,
                                                std::size_t character);

}  // namespace steward
