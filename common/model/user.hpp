#pragma once

// Users as the system's directory knows them.

#include <optional>

#include "base/strings.hpp"
#include "model/tres.hpp"

namespace steward {

using Uid = std::uint32_t;

struct Identity {
  std::optional<Uid> uid;
  std::string name;
  std::string primary_group;
  Names groups;  ///< Sorted; the primary group too.
  friend bool operator==(const Identity&, const Identity&) = default;
};

/// What guarantees have taken from a GrpTRES, by whose that is: `qos alpha` or `account beta`.
using AdoptedAmounts = std::map<std::string, Tres>;

/// What was looked up for the names in a policy.
struct Roster {
  ByName<Identity> users;
  Names unknown_users;
  Names unknown_groups;
  AdoptedAmounts amounts = {};
  friend bool operator==(const Roster&, const Roster&) = default;
};

}  // namespace steward
