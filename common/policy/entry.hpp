#pragma once

// What the entries of the policy's sections have in common.

#include "base/dates.hpp"
#include "model/principal.hpp"

namespace steward {

/// Where something stands: `steward.yaml:14:5: owners.physics.max_time`.
using Place = std::string;

/// `nodes:` or `match:`.
struct Selector {
  Place place;
  std::string hostlist;
  std::string filter;
  [[nodiscard]] bool empty() const { return hostlist.empty() && filter.empty(); }
};

}  // namespace steward
