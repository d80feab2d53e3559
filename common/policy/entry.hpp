#pragma once

// What the entries of the policy's sections have in common.

#include "base/strings.hpp"
#include "base/units.hpp"

namespace steward {

/// Where something stands: `steward.yaml:14:5: owners.physics.max_time`.
using Place = std::string;

struct Members {
  Names users;
  Names groups;
  Names accounts;  ///< Lower case, as Slurm keeps them.
  bool everyone = false;
  [[nodiscard]] bool empty() const {
    return users.empty() && groups.empty() && accounts.empty() && !everyone;
  }
};

/// `nodes:` or `match:`.
struct Selector {
  Place place;
  std::string hostlist;
  std::string filter;
  [[nodiscard]] bool empty() const { return hostlist.empty() && filter.empty(); }
};

}  // namespace steward
