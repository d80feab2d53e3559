#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace steward {

using Names = std::vector<std::string>;

struct NameHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name
  std::size_t operator()(std::string_view name) const {
    return std::hash<std::string_view>{}(name);
  }
};

/// A map that is searched by string_view without a copy.
template <typename T>
using ByName = std::unordered_map<std::string, T, NameHash, std::equal_to<>>;

/// The mapped value, or null.
template <typename Map, typename Key>
const typename Map::mapped_type* lookup(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

template <typename Range, typename T>
bool has(const Range& range, const T& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

template <typename T>
void add_once(std::vector<T>& list, const T& value) {
  if (!has(list, value)) list.push_back(value);
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
std::string lower(std::string_view word);
bool same_word(std::string_view a, std::string_view b);  ///< Ignores case.
std::string_view trim(std::string_view word);

/// Keeps empty pieces; the pieces point into `whole`.
std::vector<std::string_view> split(std::string_view whole, char separator);
/// The trimmed, non-empty items of a comma-separated list.
Names split_list(std::string_view list);
std::string join(const Names& names, std::string_view separator = ",");
Names sorted(Names names);

/// Digits only, and few enough that a double holds the value exactly.
std::optional<std::uint64_t> parse_whole(std::string_view digits);
/// The numbers in one of Slurm's own lists, such as `0-3,8`.
std::vector<std::uint64_t> numbers_in(std::string_view ranges);

/// Users' text for a message: one line, no control characters, cut to a readable length.
std::string printable(std::string_view word, std::size_t limit = 120);

/// "; did you mean X?" for the candidate nearest to `word`, or nothing if none is near.
std::string suggestion(std::string_view word, const Names& candidates);

/// "1 node", "2 nodes".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace steward
