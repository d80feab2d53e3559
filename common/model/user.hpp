#pragma once

// Users as the system's directory knows them.

#include <optional>

#include "base/strings.hpp"

namespace steward {

using Uid = std::uint32_t;

struct Identity {
  std::optional<Uid> uid;
  std::string name;
  std::string primary_group;
  Names groups;  ///< Sorted; the primary group too.
  friend bool operator==(const Identity&, const Identity&) = default;
};

/// The users and groups that a policy names.
struct Roster {
  ByName<Identity> users;
  Names unknown_users;
  Names unknown_groups;
  friend bool operator==(const Roster&, const Roster&) = default;
};

}  // namespace steward
