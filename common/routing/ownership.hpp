#pragma once

// Which of the policy's partitions are meant for a user, and for how long. Slurm's own gates and
// the job's size are not looked at here.

#include "limits/verdict.hpp"

namespace steward {

/// A partition that a user may be routed to.
struct Offer {
  const Partition* partition = nullptr;
  const ManagedPartition* managed = nullptr;  ///< Null for one of the site's own, such as a pool.
  /// The policy and the partition may disagree for a while; this is the lower of their limits.
  Minutes max_time{};
  bool is_home = true;         ///< It is or serves as a pool, or is the user's own owner's.
  bool has_guarantee = false;  ///< One of the job's is kept there.

  /// A QOS with PartitionTimeLimit lifts the limit at home, but makes no guest stay longer.
  [[nodiscard]] bool holds(Minutes time, bool is_lifted) const {
    return time <= max_time || (is_lifted && is_home);
  }
  [[nodiscard]] bool is(ManagedPartition::Role role) const {
    return managed != nullptr && managed->role == role;
  }
};

class Ownership {
 public:
  Ownership(const Site& site, const Job& job, const Records& records);

  /// In the order in which Slurm tries them.
  [[nodiscard]] const std::vector<Offer>& offers() const { return offers_; }
  /// Of those, the pools, in the policy's order. One that takes no jobs stands for its Alternate.
  [[nodiscard]] const std::vector<const Partition*>& pools() const {
    return alternates_.empty() ? site_.pools : alternates_;
  }
  /// An owner's name stands for whichever of its partitions is meant for this user.
  [[nodiscard]] std::vector<const Offer*> standing_for(const ManagedPartition& named) const;

  /// Why no offer holds a job of this time.
  [[nodiscard]] Refused none_holds(Minutes time) const;
  /// Why the user cannot have the named partition for this time.
  [[nodiscard]] Refused not_offered(const ManagedPartition& named, Minutes time) const;
  [[nodiscard]] std::string who() const;

 private:
  void offer(const MemberPartitions& partitions, MemberKind kind);
  void offer(const ManagedPartition& managed);
  void offer_pools();
  void offer_ways_to_guarantees();
  void offer_automatic_classes();

  const Site& site_;
  const Job& job_;
  bool skips_missing_;  ///< A change to an adopted partition's gates can call for a new partition.
  std::vector<Membership> memberships_;
  std::vector<Offer> offers_;
  std::vector<const Partition*> alternates_;  ///< Empty if they are just the site's pools.
};

}  // namespace steward
