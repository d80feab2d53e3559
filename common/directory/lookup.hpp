#pragma once

// What the system's user directory says. Each of these functions can block for as long as it does.

#include <optional>
#include <unordered_map>

#include "base/strings.hpp"
#include "directory/known_groups.hpp"

namespace steward {

/// A uid without a passwd entry is a user in no group. Nothing if the directory fails.
std::optional<Identity> look_up_uid(Uid uid);
/// The same for many, with an empty identity where the directory fails. Within one call, each user
/// and group is asked for once, and several at a time. Uids may repeat.
std::unordered_map<Uid, Identity> look_up_uids(const std::vector<Uid>& uids);
/// Takes a name or a number. Nothing if there is no such user, or the directory fails.
std::optional<Identity> look_up_user(const std::string& name);
/// The users that a group lists. Nothing if there is no such group.
std::optional<Names> look_up_group(const std::string& name);

/// False for the identity of a uid that has no passwd entry.
bool has_entry(const Identity& user);

/// Watches the groups too.
Roster look_up_roster(const Names& users, const Names& groups);

}  // namespace steward
