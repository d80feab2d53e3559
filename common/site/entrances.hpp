#pragma once

// One partition can admit the members of several owners only if they differ in one allow list,
// since Slurm requires all of a partition's gates. This sorts members into as few partitions as
// that allows.

#include "site/site.hpp"

namespace steward {

/// What one partition is to admit.
struct Entrance {
  PartitionAccess access;
  std::vector<Membership> members;
  std::string suffix;  ///< For the partition's name. Empty for the first, and unique.
};

/// Together they admit exactly these members: those by group first, then by account, QOS and name.
std::vector<Entrance> entrances_for(const Site& site, const std::vector<Membership>& members,
                                    bool is_first_adopted);

/// Whether it has no gate but one list of groups, users or accounts.
bool is_plain(const PartitionAccess& access);

}  // namespace steward
