#pragma once

#include "model/node_set.hpp"

namespace steward {

/// Which nodes can take jobs at the moment.
struct Health {
  NodeSet usable;    ///< Up, not drained, and in no active reservation.
  NodeSet hindered;  ///< Usable, but completing, powering down or reserved for later.
  NodeSet reserved;
  friend bool operator==(const Health&, const Health&) = default;
};

}  // namespace steward
