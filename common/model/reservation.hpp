#pragma once

#include <optional>
#include <string>

#include "model/node_set.hpp"

namespace steward {

/// What a reservation means for the jobs in it.
struct Reservation {
  std::optional<NodeSet> nodes;  ///< Nothing if its jobs may run elsewhere too.
  std::string partition;
  friend bool operator==(const Reservation&, const Reservation&) = default;
};

/// Why nodes cannot be reserved for some period.
struct Obstacles {
  NodeSet reserved;
  NodeSet down;  ///< Down, drained or not responding.
  NodeSet busy;
};

NodeSet without(const NodeSet& nodes, const Obstacles& obstacles);

/// "3 match, 1 of them reserved, 1 busy". Each node is counted once.
std::string describe_availability(const NodeSet& matching, const Obstacles& obstacles);

}  // namespace steward
