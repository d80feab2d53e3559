#pragma once

// Slurm admits to a partition the users that its AllowGroups list, and rebuilds that list of uids
// every GroupUpdateTime. It misses new members, those of groups that list nobody, and everyone
// while the directory is down. This works out what the policy's partitions lack.

#include <span>

#include "directory/directory.hpp"
#include "site/site.hpp"

namespace steward {

/// No user has this uid. It keeps a list from being empty: Slurm then refuses everyone, without
/// looking at the user's primary group.
inline constexpr Uid kNobodysUid = ~Uid{0};

class AllowLists {
 public:
  /// Notes who belongs in each of the policy's partitions that has AllowGroups.
  void expect(const Site& site, const std::vector<Directory::ActiveUser>& users);

  /// The sorted list that the partition should have instead of `listed`. Nothing if that will do.
  [[nodiscard]] std::optional<std::vector<Uid>> amended(std::string_view partition,
                                                        std::span<const Uid> listed) const;
  /// Notes that `amended`'s list is now Slurm's, so that the additions can be taken back.
  void applied(std::string_view partition, std::span<const Uid> before);

 private:
  struct List {
    Names groups;
    std::vector<Uid> needed;  ///< Sorted, as are the others.
    std::vector<Uid> named;   ///< By an owner's `users`, now or when they were added.
    std::vector<Uid> added;
    std::vector<Uid> revoked;  ///< Those of `added` who are no longer members.
  };
  ByName<List> lists_;
};

}  // namespace steward
