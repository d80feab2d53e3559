#pragma once

// A policy bound to a cluster: whose nodes are whose, and the partitions that enforce it.

#include <ctime>
#include <memory>

#include "base/shared_vector.hpp"
#include "guarantee/guarantee.hpp"
#include "guarantee/holders.hpp"
#include "lang/catalog.hpp"
#include "model/cluster.hpp"
#include "model/job.hpp"
#include "policy/policy.hpp"

namespace steward {

inline constexpr std::string_view kSharedPartition = "steward-any";
inline constexpr std::string_view kSparePartition = "steward-pool";
/// `check` tells of the dates that are nearer than this.
inline constexpr std::chrono::seconds kDatesAreNear = std::chrono::days(60);

struct Findings {
  Names errors;
  Names warnings;
  Names notes = {};  ///< What is no fault, such as something that could not be checked from here.
  void add(const Findings& more);
};

/// A partition that the policy needs.
struct ManagedPartition {
  /// The spare one is like the first pool, and has the nodes that are outside their dates.
  enum class Role { kOwn, kAffiliates, kSpan, kShared, kSpare, kPreemptible };
  Role role = Role::kOwn;
  OwnerIndex owner = 0;  ///< For the first three roles. For the spare one, one with dates.
  const JobClass* job_class = nullptr;  ///< For the last.
  Partition wanted;                     ///< At the site's time.
  NodeSet dated;              ///< The nodes that it has only at times, and so not in slurm.conf.
  NodeSet absent;             ///< While it is laid out: those of them that it lacks at present.
  std::vector<Uid> user_ids;  ///< Of `wanted.users`.
  NodeSet withheld;  ///< From guests: nodes without an owner, which the site's partitions close.
  bool is_adopted = false;
  bool is_further = false;      ///< It is adopted, and not the first of its owner's.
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
  /// All that it ever has.
  [[nodiscard]] NodeSet reach() const { return wanted.nodes | dated; }
  /// Dates or the owners' terms leave it no node at present.
  [[nodiscard]] bool is_vacant() const {
    return wanted.node_count == 0 &&
           (!dated.empty() || (!is_owners() && partition().node_count == 0));
  }
  /// What a job meets there: the cluster's partition or, until that exists, the wanted one.
  [[nodiscard]] const Partition& partition() const { return actual != nullptr ? *actual : wanted; }
};

/// For each kind of member, an index into the managed partitions. Each kind may need its own, since
/// Slurm requires both AllowGroups and AllowAccounts where both are set.
using MemberPartitions = std::array<std::optional<std::uint32_t>, kMemberKinds.size()>;

struct Owner {
  const OwnerEntry* entry = nullptr;
  NodeSet nodes;    ///< At the site's time.
  NodeSet bought;   ///< At any time.
  Members members;  ///< From the adopted partition, if the policy names none.
  /// For each kind of member that it has: their list, with its adopted partition's other gates.
  std::map<MemberKind, PartitionAccess> access;
  const Partition* adopted = nullptr;  ///< The first, which gives its members and their gates.
  std::vector<std::size_t> further;    ///< Its other adopted ones, among the managed partitions.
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

/// Nodes that will become an owner's.
struct Arrival {
  UnixTime since = 0;
  OwnerIndex owner = 0;
  NodeSet nodes;
};

/// A policy applied to one snapshot of a cluster, at one moment. It never changes once it is bound.
struct Site {
  Site(std::shared_ptr<const Policy> policy, std::shared_ptr<const Cluster> cluster);

  std::shared_ptr<const Policy> policy;
  std::shared_ptr<const Cluster> cluster;
  UnixTime time = 0;
  Catalog catalog;
  SharedVector<Owner> owners;
  NodeSet owned;                  ///< At that time.
  NodeSet bought;                 ///< At any time.
  NodeSet dated;                  ///< Those of `bought` that have dates.
  std::vector<Arrival> arrivals;  ///< Those that are near or within the notice, the soonest first.
  SharedVector<ManagedPartition> managed;
  ByName<std::size_t> managed_by_name;
  const ManagedPartition* shared = nullptr;  ///< For the guests of owners who lend to every class.
  /// That, after those for the owners who lend only to shorter classes. The shortest comes first.
  std::vector<const ManagedPartition*> guests;
  const ManagedPartition* spare = nullptr;
  std::vector<const ManagedPartition*> preemptible;  ///< Those of all classes with `preempt`.
  const Partition* site_default =
      nullptr;  ///< The default partition, unless it is a generated one.
  /// The site's public partitions that routed jobs may use, in the policy's order.
  std::vector<const Partition*> pools;
  std::vector<Flavor> flavors;
  NodeSet restricted;     ///< The nodes of flavors with `only_for`.
  Guarantees guarantees;  ///< One with `mode: audit` is dormant here.
  std::shared_ptr<const Holders> holders = std::make_shared<const Holders>();
  /// The site on each date within the notice on which a guarantee begins or grows.
  std::vector<std::shared_ptr<const Site>> coming;
  /// The site as it would be if the guarantees with `mode: audit` were enforced. Null without any.
  std::shared_ptr<const Site> trial;
  /// For a guarantee that lies outside the pools: the site's own partitions by which its holder
  /// reaches it.
  std::map<GuaranteeIndex, std::vector<const Partition*>> ways_to_guarantees;
  MemberIndex members;                      ///< Of the owners.
  std::vector<OwnerIndex> unlisted_owners;  ///< Those that list no group or account.
  Findings findings;
  /// The guarantees that cannot be met, in a policy with dates. They keep an edit out, as errors
  /// do. But a date can bring them about, and the site must then stay in use.
  Names shortages;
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
  /// Only those count whose dates meet `during`, which by default is the site's time.
  [[nodiscard]] std::vector<Membership> candidates(const Principal& principal,
                                                   std::optional<Dates> during = {}) const;
  /// Those of the candidates whose gates the job passes.
  [[nodiscard]] std::vector<Membership> memberships(const Job& job,
                                                    std::optional<Dates> during = {}) const;
  /// Whether the job passes the candidate's gates with this QOS, or with any of this list.
  [[nodiscard]] bool passes_gates(const Job& job, Membership candidate, std::string_view qos) const;
  /// The partition of a class with `preempt`, for the owners without a `grace` of their own.
  [[nodiscard]] const ManagedPartition* partition_of(const JobClass& job_class) const;
  /// Whether the site had this partition before the policy: it is adopted, or none of the policy's.
  [[nodiscard]] bool is_sites_own(const Partition& partition) const;
  /// With every guarantee, also those that are only audited.
  [[nodiscard]] const Site& as_enforced() const { return trial ? *trial : *this; }
  /// The nodes of these owners and of all their parents.
  [[nodiscard]] NodeSet affiliated_nodes(const std::vector<Membership>& memberships) const;
};

/// Always gives a site, since the cluster can change under a policy that is in force. What does not
/// fit is left out, and listed in `findings`. In its cluster, the generated partitions have the
/// dated nodes of that time, as the controller would give them.
std::shared_ptr<const Site> bind_site(std::shared_ptr<const Policy> policy,
                                      std::shared_ptr<const Cluster> cluster, const Roster& roster,
                                      UnixTime time = std::time(nullptr));

enum class Audits { kDormant, kEnforced };
/// Only that moment, without its `coming` and its `trial`.
std::shared_ptr<const Site> bind_moment(std::shared_ptr<const Policy> policy,
                                        std::shared_ptr<const Cluster> cluster,
                                        const Roster& roster, UnixTime time,
                                        Audits audits = Audits::kDormant);
/// The first dates after the site's time on which a guarantee begins or grows, up to `until`.
std::vector<UnixTime> guarantee_starts(const Site& site, UnixTime until, std::size_t most,
                                       Audits audits = Audits::kDormant);

/// Whether new weights leave all that was bound as it is. Filters in the policy and guarantees may
/// depend on them.
bool is_indifferent_to_weights(const Policy& policy);
/// For such a policy: the same site with new weights, at a small part of the cost of binding it.
std::shared_ptr<const Site> with_weights(const Site& site, Column weights);

}  // namespace steward
