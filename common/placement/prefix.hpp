#pragma once

#include <algorithm>

#include "placement/ordering.hpp"

namespace steward {

/// Finds the fewest nodes, from the front of the filter's order, for which `works` is true.
/// Whole nodes take one call; cores may need more nodes than `least`. On success, the last call
/// was the one for the answer.
template <typename Works>
bool try_in_order(const Catalog& catalog, const Filter& filter, const NodeSet& nodes,
                  std::size_t least, Works works) {
  const std::size_t most = nodes.size();
  const auto works_with = [&](std::size_t count) {
    NodeSet prefix;
    for (const NodeIndex node : in_order(catalog, filter, nodes, count)) prefix.insert(node);
    return works(prefix);
  };
  std::size_t failing = std::max<std::size_t>(least, 1) - 1;
  if (failing >= most) return false;
  std::size_t working = failing + 1;
  while (!works_with(working)) {
    if (working == most) return false;
    failing = working;
    working = std::min(most, 2 * working);
  }
  bool was_last = true;
  while (working - failing > 1) {
    const std::size_t middle = failing + (working - failing) / 2;
    was_last = works_with(middle);
    (was_last ? working : failing) = middle;
  }
  return was_last || works_with(working);
}

}  // namespace steward
