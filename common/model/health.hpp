#pragma once

#include <map>
#include <vector>

#include "base/units.hpp"
#include "model/node_set.hpp"

namespace steward {

/// Which nodes can take a job at the moment, apart from the jobs that are on them.
struct Health {
  NodeSet usable;    ///< Up, not drained, and not reserved as a whole.
  NodeSet hindered;  ///< Usable, but completing, powering down or reserved for later.
  NodeSet reserved;
  NodeSet completing = {};
  /// The blocks, or the fabrics that no switch joins. A job spans no more of them than it must.
  std::vector<NodeSet> islands = {};
  /// What active reservations of cores have of usable nodes.
  std::map<NodeIndex, std::uint64_t> reserved_cpus = {};
  /// The nodes that are reserved for later, by the start. A floating reservation is under 0.
  std::map<UnixTime, NodeSet> upcoming = {};

  /// The nodes that are not ready now, or that a reservation takes before `time`.
  [[nodiscard]] NodeSet unreliable_until(UnixTime time) const {
    NodeSet nodes = completing;
    for (const auto& [start, taken] : upcoming) {
      if (start < time) nodes |= taken;
    }
    return nodes;
  }
  friend bool operator==(const Health&, const Health&) = default;
};

}  // namespace steward
