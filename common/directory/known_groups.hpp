#pragma once

// The groups that the policy and the partitions name, as the directory last had them. A directory
// that is down answers "no such group", just as for one that was deleted; this tells the two apart.
// Unless it says otherwise, each function can block for as long as the directory does.

#include <sys/types.h>

#include "model/user.hpp"

namespace steward {

struct WatchedGroups {
  Names unknown;
  bool have_changed =
      false;  ///< A name is new, gone or has another gid, so users must be read again.
};

/// Learns these groups' gids. Slurm compares gids, and one gid may have several names. So from now
/// on, a user who has one of these gids is in the group under the name given here too.
WatchedGroups watch_groups(const Names& groups);

/// Notes that the directory has this user, and adds the watched names of the user's gids.
void add_watched_names(Identity& user, std::vector<gid_t> gids);

/// Whether this watched group is missing only because the directory is down. That is so, for up to
/// a day, if it was not in /etc/group, and the directory has none of its other known groups and
/// users.
bool has_gone_missing(const std::string& group);

/// Whether the group is watched, and has not been found deleted. It never blocks.
bool is_remembered(const std::string& group);

bool directory_is_down();

}  // namespace steward
