#pragma once

// What the system's user directory says. Each of these functions can block for as long as it does.

#include <optional>

#include "base/strings.hpp"
#include "model/user.hpp"

namespace steward {

/// A uid without a passwd entry is a user in no group. Nothing if the directory fails.
std::optional<Identity> look_up_uid(Uid uid);
/// Takes a name or a number. Nothing if there is no such user, or the directory fails.
std::optional<Identity> look_up_user(const std::string& name);
/// The users that a group lists. Nothing if there is no such group.
std::optional<Names> look_up_group(const std::string& name);

/// False for the identity of a uid that has no passwd entry.
bool has_entry(const Identity& user);

/// Watches the groups too.
Roster look_up_roster(const Names& users, const Names& groups);

struct WatchedGroups {
  Names unknown;
  bool have_changed = false;  ///< A name is new or has another gid, so users must be read again.
};

/// Learns these groups' gids. Slurm compares gids, and one gid may have several names. So from now
/// on, a user who has one of these gids is in the group under the name given here too.
WatchedGroups watch_groups(const Names& groups);

/// Whether the directory had this watched group within the last day, and now lacks it. A directory
/// that is down answers "no such group", just as for one that was deleted.
bool has_gone_missing(const std::string& group);

}  // namespace steward
