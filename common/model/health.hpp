#pragma once

#include <map>
#include <vector>

#include "base/units.hpp"
#include "model/node_set.hpp"

namespace steward {

/// Slurm gives a job no nodes of two fabrics that no switch joins, and of no more blocks than its
/// size calls for.
struct Topology {
  /// The fabrics or the blocks. Empty if nothing divides the nodes.
  std::vector<NodeSet> islands = {};
  /// The blocks in Slurm's order. A job of several gets them from one aligned run of 2, 4, 8 or so.
  std::vector<NodeSet> blocks = {};

  friend bool operator==(const Topology&, const Topology&) = default;
};

/// Which nodes can take a job at the moment, apart from the jobs that are on them.
struct Health {
  NodeSet usable;    ///< Up, not drained, and not reserved as a whole.
  NodeSet hindered;  ///< Usable, but completing, powering down or reserved for later.
  NodeSet reserved;
  NodeSet completing = {};
  Topology topology = {};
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
