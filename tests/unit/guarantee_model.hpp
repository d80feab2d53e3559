#pragma once

#include <bit>

#include "model/node_set.hpp"

// The tests' model keeps node sets in plain integers, and finds the best matching by Hall's
// theorem. It shares no code with the product.

namespace steward {

using Mask = unsigned;
inline constexpr unsigned kNodes = 13;
inline constexpr Mask kAll = (1U << kNodes) - 1;

inline NodeSet set_of(Mask mask) { return NodeSet::from_words({mask}); }
inline Mask mask_of(const NodeSet& nodes) {
  return nodes.empty() ? 0 : static_cast<Mask>(nodes.words()[0]);
}

/// How many nodes the demands must go without.
inline int shortfall(const std::vector<std::pair<Mask, int>>& demands, Mask nodes) {
  int worst = 0;
  for (unsigned subset = 0; subset < 1U << demands.size(); ++subset) {
    Mask pool = 0;
    int wanted = 0;
    for (std::size_t i = 0; i < demands.size(); ++i) {
      if ((subset >> i & 1U) == 0) continue;
      pool |= demands[i].first;
      wanted += demands[i].second;
    }
    worst = std::max(worst, wanted - std::popcount(pool & nodes));
  }
  return worst;
}

}  // namespace steward
