#pragma once

#include <vector>

#include "model/node_set.hpp"
#include "model/tres.hpp"

namespace steward {

/// Which nodes can take a job at the moment, apart from the jobs that are on them.
struct Health {
  NodeSet usable;    ///< Up, not drained, and in no active reservation.
  NodeSet hindered;  ///< Usable, but completing, powering down or reserved for later.
  NodeSet reserved;
  NodeSet completing = {};
  /// The specialized cores and memory, which no job gets. By node; it may be short or empty.
  std::vector<Tres> specialized = {};
  /// Under topology/block, the nodes of each base block.
  std::vector<NodeSet> blocks = {};
  friend bool operator==(const Health&, const Health&) = default;
};

}  // namespace steward
