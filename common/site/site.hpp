#pragma once

// A policy bound to a cluster: whose nodes are whose, and the partitions that enforce it.

#include <memory>

#include "base/shared_vector.hpp"
#include "guarantee/guarantee.hpp"
#include "lang/catalog.hpp"
#include "model/cluster.hpp"
#include "model/job.hpp"
#include "policy/policy.hpp"

namespace steward {

inline constexpr std::string_view kSharedPartition = "steward-any";

struct Findings {
  Names errors;
  Names warnings;
  Names notes = {};  ///< What is no fault, such as something that could not be checked from here.
  void add(const Findings& more);
};

/// A partition that the policy needs.
struct ManagedPartition {
  enum class Role { kOwn, kAffiliates, kSpan, kShared, kPreemptible };
  Role role = Role::kOwn;
  OwnerIndex owner = 0;                 ///< For the first three roles.
  const JobClass* job_class = nullptr;  ///< For the last.
  Partition wanted;
  NodeSet withheld;  ///< From guests: nodes without an owner, which the site's partitions close.
  bool is_adopted = false;
  bool inherits_gates = false;  ///< From an adopted partition, beyond one list of members.
  /// It is adopted, and has no AllowAccounts though its owner names accounts. Associations for the
  /// partition are then what closes it.
  bool is_closed_by_associations = false;
  bool can_be_preempted =
      false;  ///< It is an owner's, adopted, and has a higher tier over its nodes.
  const Partition* actual = nullptr;  ///< The cluster's, if it has one of this name.

  [[nodiscard]] bool is_owners() const {
    return role == Role::kOwn || role == Role::kAffiliates || role == Role::kSpan;
  }
  /// What a job meets there: the cluster's partition or, until that exists, the wanted one.
  [[nodiscard]] const Partition& partition() const { return actual != nullptr ? *actual : wanted; }
};

/// For members by group and by account, an index into the managed partitions. Each kind needs its
/// own, since Slurm requires both AllowGroups and AllowAccounts where both are set.
using MemberPartitions = std::array<std::optional<std::size_t>, 2>;

struct Owner {
  const OwnerEntry* entry = nullptr;
  NodeSet nodes;
  Members members;  ///< From the adopted partition, if the policy names none.
  /// For each kind of member that it has: their list, with its adopted partition's other gates.
  std::array<std::optional<PartitionAccess>, 2> access;
  const Partition* adopted = nullptr;
  Minutes max_time{};
  unsigned depth = 0;
  MemberPartitions own;
  std::vector<MemberPartitions> above;  ///< For its members on each parent's nodes, nearest first.
  MemberPartitions span;                ///< Its nodes with all its parents'.

  /// Whether anyone may be a member. One that lists no group or account may still go by QOS.
  [[nodiscard]] bool is_public() const {
    return members.everyone && (adopted == nullptr || adopted->allowed_qos.empty());
  }
};

struct Flavor {
  const FlavorEntry* entry = nullptr;
  NodeSet nodes;
};

struct Membership {
  OwnerIndex owner = 0;
  MemberKind kind = kByGroup;
};

/// A policy applied to one snapshot of a cluster. It never changes once it is bound.
struct Site {
  Site(std::shared_ptr<const Policy> policy, std::shared_ptr<const Cluster> cluster);

  std::shared_ptr<const Policy> policy;
  std::shared_ptr<const Cluster> cluster;
  Catalog catalog;
  SharedVector<Owner> owners;
  NodeSet owned;
  SharedVector<ManagedPartition> managed;
  ByName<std::size_t> managed_by_name;
  const ManagedPartition* shared = nullptr;
  const Partition* site_default =
      nullptr;  ///< The default partition, unless it is a generated one.
  /// The site's public partitions that routed jobs may use, in the policy's order.
  std::vector<const Partition*> pools;
  std::vector<Flavor> flavors;
  NodeSet restricted;  ///< The nodes of flavors with `only_for`.
  Guarantees guarantees;
  /// For a guarantee with `from`: the site's own partitions by which its holder reaches it.
  std::map<GuaranteeIndex, std::vector<const Partition*>> ways_to_guarantees;
  MemberIndex members;                      ///< Of the owners.
  std::vector<OwnerIndex> unlisted_owners;  ///< Those that list no group or account.
  Findings findings;
  /// A digest of the policy and of the partitions that it routes to. A job that was routed under
  /// another may be due for another list.
  std::string routing_digest;
  /// Equal for two sites that differ in nothing but node weights.
  std::uint64_t binding = 0;

  [[nodiscard]] const NodeTable& nodes() const { return cluster->nodes(); }
  [[nodiscard]] const ManagedPartition* managed_named(std::string_view name) const;
  /// Whether the policy chooses the partitions of a job that names none.
  [[nodiscard]] bool chooses_partitions() const { return !owners.empty() || !pools.empty(); }
  /// The owners that list the job's user or account, or list nobody: deepest first, then in file
  /// order. The other gates of an adopted partition may still keep the job out.
  [[nodiscard]] std::vector<Membership> candidates(const Principal& principal) const;
  /// Those of the candidates whose gates the job passes.
  [[nodiscard]] std::vector<Membership> memberships(const Job& job) const;
  /// Whether the job passes the candidate's gates with this QOS, or with any of this list.
  [[nodiscard]] bool passes_gates(const Job& job, Membership candidate, std::string_view qos) const;
  /// The partition of a class with `preempt`.
  [[nodiscard]] const ManagedPartition* partition_of(const JobClass& job_class) const;
  /// Whether the site had this partition before the policy: it is adopted, or none of the policy's.
  [[nodiscard]] bool is_sites_own(const Partition& partition) const;
  /// The nodes of these owners and of all their parents.
  [[nodiscard]] NodeSet affiliated_nodes(const std::vector<Membership>& memberships) const;
};

/// Always gives a site, since the cluster can change under a policy that is in force. What does not
/// fit is left out, and listed in `findings`.
std::shared_ptr<const Site> bind_site(std::shared_ptr<const Policy> policy,
                                      std::shared_ptr<const Cluster> cluster, const Roster& roster);

/// Whether new weights leave all that was bound as it is. Filters in the policy and guarantees may
/// depend on them.
bool is_indifferent_to_weights(const Policy& policy);
/// For such a policy: the same site with new weights, at a small part of the cost of binding it.
std::shared_ptr<const Site> with_weights(const Site& site, Column weights);

}  // namespace steward
