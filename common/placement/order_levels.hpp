#pragma once

// Turns a job's order terms into weights, which is how cons_tres takes an order.

#include "lang/filter.hpp"

namespace steward {

struct NodeLevel {
  NodeIndex node = 0;
  std::uint32_t level = 0;
};

/// `nodes` by the filter's orders and then by weight, best first; equal nodes share a level.
/// The work of cons_tres grows with nodes times levels. So beyond 2,048 nodes the levels are
/// limited: the best values keep their own, and the rest share them in bands.
std::vector<NodeLevel> order_levels(const Catalog& catalog, const Filter& filter,
                                    const NodeSet& nodes);

}  // namespace steward
