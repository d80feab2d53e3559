#pragma once

#include <optional>

#include "base/strings.hpp"
#include "nodes/cluster.hpp"

// What the system's user directory says. Each of these functions can block for as long as it does.

namespace steward {

struct Identity {
  std::optional<Uid> uid;
  std::string name;
  std::string primary_group;
  Names groups;  ///< Sorted; the primary group too.
  friend bool operator==(const Identity&, const Identity&) = default;
};

/// A uid without a passwd entry is a user in no group. Nothing if the directory fails.
std::optional<Identity> look_up_uid(Uid uid);
/// Takes a name or a number. Nothing if there is no such user, or the directory fails.
std::optional<Identity> look_up_user(const std::string& name);
/// The users that a group lists. Nothing if there is no such group.
std::optional<Names> look_up_group(const std::string& name);

/// The users and groups that a policy names.
struct Roster {
  ByName<Identity> users;
  Names unknown_users;
  Names unknown_groups;
  friend bool operator==(const Roster&, const Roster&) = default;
};

Roster look_up_roster(const Names& users, const Names& groups);

}  // namespace steward
