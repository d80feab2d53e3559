#pragma once

#include "policy/entry.hpp"

namespace steward {

inline constexpr std::size_t kDeepestOwner = 64;

using OwnerIndex = std::size_t;

struct OwnerEntry {
  std::string name;
  Place place;
  Members members;
  Selector nodes;
  std::optional<OwnerIndex> parent;
  std::optional<Minutes> max_time;
  std::string partition;  ///< The site's own partition, if one is adopted.

  /// Without nodes, an owner is only a parent, or a member of one.
  [[nodiscard]] bool has_nodes() const { return !nodes.empty() || !partition.empty(); }
};

}  // namespace steward
