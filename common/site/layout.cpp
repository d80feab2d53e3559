// Which partitions a policy needs, with their nodes, members and limits. guest_layout.cpp adds
// those that are no owner's, and tiers.cpp orders them.

#include "site/layout.hpp"

#include <algorithm>

#include "site/entrances.hpp"
#include "site/guest_layout.hpp"
#include "site/tiers.hpp"

namespace steward {
namespace {

std::vector<Membership> members_of(const Site& site, OwnerIndex owner) {
  std::vector<Membership> members;
  for (const auto& access : site.owners[owner].access) members.push_back({owner, access.first});
  return members;
}

/// A state says nothing of who the members are, so it cannot be passed on to a parent's nodes.
bool is_closed_by_state_alone(const Owner& owner) {
  const PartitionAccess* access = lookup(owner.access, kByGroup);
  return owner.adopted != nullptr && access != nullptr && access->is_open() &&
         !(owner.adopted->takes_jobs && owner.adopted->starts_jobs);
}

class Layout {
 public:
  Layout(Site& site, const Roster& roster)
      : site_(site), policy_(*site.policy), roster_(roster), below_(site.owners.size()) {}

  void run() {
    for (OwnerIndex owner = 0; owner < site_.owners.size(); ++owner) note_below(owner);
    for (OwnerIndex owner = 0; owner < site_.owners.size(); ++owner) add_owner(owner);
    add_guests_partitions(site_);
    for (ManagedPartition& managed : site_.managed) apply_gate_options(managed);
    give_guests_nodes(site_);
    place_tiers(site_);
    for (ManagedPartition& managed : site_.managed) {
      apply_options(managed);
      note_adopted(managed);
      settle_nodes(managed);
    }
  }

 private:
  void note_below(OwnerIndex index) {
    Owner& owner = site_.owners[index];
    owner.above.resize(owner.depth);
    if (is_closed_by_state_alone(owner)) return;
    const std::vector<Membership> members = members_of(site_, index);
    for (auto up = owner.entry->parent; up; up = policy_.owners[*up].parent)
      below_[*up].insert(below_[*up].end(), members.begin(), members.end());
  }

  /// As many partitions like `first` as it takes to admit just these members.
  void add_for(const ManagedPartition& first, const std::vector<Membership>& members,
               const std::string& stem) {
    const Owner& host = site_.owners[first.owner];
    for (Entrance& entrance : entrances_for(site_, members, first.is_adopted)) {
      ManagedPartition managed = first;
      if (!entrance.suffix.empty()) {
        managed.wanted.name = stem + entrance.suffix;
        managed.is_adopted = false;
      }
      managed.wanted.access() = std::move(entrance.access);
      // While the site has stopped an owner's partition, its members have no other way in.
      if (host.adopted != nullptr && managed.role != ManagedPartition::Role::kAffiliates) {
        managed.wanted.takes_jobs = host.adopted->takes_jobs;
        managed.wanted.starts_jobs = host.adopted->starts_jobs;
      }
      managed.inherits_gates =
          !managed.is_adopted && !(is_plain(managed.wanted) && managed.wanted.takes_jobs);
      for (const std::string& name : managed.wanted.users) {
        const Identity* user = lookup(roster_.users, name);
        if (user != nullptr && user->uid) managed.user_ids.push_back(*user->uid);
      }
      const std::size_t index = add_partition(site_, std::move(managed));
      for (const Membership& member : entrance.members) {
        Owner& owner = site_.owners[member.owner];
        MemberPartitions& partitions = first.role == ManagedPartition::Role::kSpan ? owner.span
                                       : &owner == &host
                                           ? owner.own
                                           : owner.above[owner.depth - host.depth - 1];
        partitions[member.kind] = index;
      }
    }
  }

  /// The owner's own partitions, and those for the members of the owners below it.
  void add_own(ManagedPartition managed, const Owner& owner) {
    const std::string& name = owner.entry->name;
    std::vector<Membership> members = members_of(site_, managed.owner);
    std::vector<Membership> affiliates;
    std::map<OwnerIndex, std::vector<Membership>> dated;
    const bool is_shared_with_affiliates =
        !managed.is_adopted && owner.max_time == policy_.affiliate_limit();
    for (const Membership& below : below_[managed.owner]) {
      const Owner& other = site_.owners[below.owner];
      const bool can_join = owner.members.everyone || is_plain(other.access.at(below.kind));
      (other.entry->dates.are_given()          ? dated[below.owner]
       : is_shared_with_affiliates && can_join ? members
                                               : affiliates)
          .push_back(below);
    }
    add_for(managed, members, name);
    add_further(managed);

    managed.is_adopted = false;
    managed.role = ManagedPartition::Role::kAffiliates;
    managed.wanted.name = name + "-affiliates";
    managed.wanted.max_time = policy_.affiliate_limit();
    add_for(managed, affiliates, managed.wanted.name);
    // Slurm's lists of members have no dates. So these get a partition whose nodes come and go.
    for (const auto& [visitor, its_members] : dated) {
      managed.wanted.name = text("{}-affiliates-{}", name, policy_.owners[visitor].name);
      add_for(within_dates_of(managed, visitor), its_members, managed.wanted.name);
    }
  }

  [[nodiscard]] ManagedPartition within_dates_of(ManagedPartition managed, OwnerIndex owner) const {
    const Dates& dates = policy_.owners[owner].dates;
    if (dates.are_given()) managed.dated = managed.wanted.nodes;
    if (!dates.contain(site_.time)) managed.absent = managed.wanted.nodes;
    return managed;
  }

  /// Each of an owner's several partitions keeps its own gates and limit, unless the policy names
  /// others. The first is to have those of the owner's nodes that no other has.
  void add_further(const ManagedPartition& first) {
    Owner& owner = site_.owners[first.owner];
    const OwnerEntry& entry = *owner.entry;
    if (entry.partitions.size() < 2 || owner.adopted == nullptr) return;
    NodeSet elsewhere;
    for (const std::string& name : std::span(entry.partitions).subspan(1)) {
      const Partition* actual = site_.cluster->find_partition(name);
      if (actual == nullptr) continue;
      ManagedPartition managed = first;
      managed.is_further = true;
      managed.wanted.name = name;
      managed.wanted.nodes &= actual->nodes;
      managed.wanted.max_time = entry.max_time.value_or(actual->max_time);
      managed.wanted.access() = actual->access();
      if (!entry.members.groups.empty()) managed.wanted.groups = entry.members.groups;
      if (entry.members.groups.empty() && !entry.members.accounts.empty())
        managed.wanted.accounts = entry.members.accounts;
      elsewhere |= actual->nodes - owner.adopted->nodes;
      owner.further.push_back(add_partition(site_, std::move(managed)));
    }
    if (const std::size_t* index = lookup(site_.managed_by_name, first.wanted.name))
      site_.managed[*index].wanted.nodes -= elsewhere;
  }

  /// The nodes that only such further partitions have as keep out some of the first one's members.
  [[nodiscard]] NodeSet behind_other_gates(const Owner& owner) const {
    NodeSet closed;
    for (const std::size_t index : owner.further) {
      const Partition& further = site_.managed[index].wanted;
      if (!admits_all_of(further, *owner.adopted)) closed |= further.nodes - owner.adopted->nodes;
    }
    return closed;
  }

  [[nodiscard]] std::size_t owners_with_nodes(OwnerIndex index) const {
    std::size_t count = 0;
    for (std::optional up = index; up; up = policy_.owners[*up].parent)
      count += policy_.owners[*up].has_nodes() ? 1 : 0;
    return count;
  }

  void add_owner(OwnerIndex index) {
    const Owner& owner = site_.owners[index];
    const std::string& name = owner.entry->name;
    ManagedPartition managed;
    managed.owner = index;
    managed.is_adopted = !owner.entry->partitions.empty();
    managed.wanted.name = managed.is_adopted ? owner.entry->partitions.front() : name;
    managed.wanted.nodes = owner.bought;
    if (policy_.has_dates()) managed.absent = owner.bought - owner.nodes;
    managed.wanted.max_time = owner.max_time;
    if (owner.entry->has_nodes()) add_own(managed, owner);
    managed.is_adopted = false;
    if (owners_with_nodes(index) > 1) {
      managed.role = ManagedPartition::Role::kSpan;
      managed.wanted.name = name + "-span";
      managed.wanted.nodes -= behind_other_gates(owner);
      NodeSet present = owner.nodes;
      for (auto up = owner.entry->parent; up; up = policy_.owners[*up].parent) {
        managed.wanted.nodes |= site_.owners[*up].bought;
        present |= site_.owners[*up].nodes;
      }
      managed.absent = managed.wanted.nodes - present;
      managed.wanted.max_time = std::min(policy_.affiliate_limit(), owner.max_time);
      add_for(within_dates_of(managed, index), members_of(site_, index), managed.wanted.name);
    }
  }

  /// Up to here, a partition has had all the nodes that it ever has.
  void settle_nodes(ManagedPartition& managed) const {
    if (policy_.has_dates()) {
      managed.dated = managed.wanted.nodes & (managed.dated | site_.dated);
      managed.wanted.nodes -= std::exchange(managed.absent, {});
    }
    measure(managed.wanted, site_.nodes());
  }

  void note_adopted(ManagedPartition& managed) const {
    if (!managed.is_adopted || !managed.is_owners() || managed.actual == nullptr) return;
    const Partition& actual = *managed.actual;
    managed.can_be_preempted = can_be_preempted(*site_.cluster, actual);
    managed.is_closed_by_associations = site_.cluster->settings().enforces_associations &&
                                        actual.groups.empty() && actual.accounts.empty() &&
                                        managed.wanted.groups.empty() &&
                                        !managed.wanted.accounts.empty();
    if (!managed.is_closed_by_associations) return;
    managed.wanted.accounts.clear();
    managed.wanted.denied_accounts = actual.denied_accounts;
  }

  /// An option can close a partition further, but not open what its owner's gates have closed.
  void apply_gate_options(ManagedPartition& managed) {
    if (managed.is_adopted) return;
    for (const Setting& option : options_for(policy_, managed.wanted.name)) {
      const std::optional<PartitionAccess> more = access_from(option);
      // Slurm ignores DenyAccounts beside AllowAccounts, so that option changes nothing.
      if (!more || (!more->denied_accounts.empty() && !managed.wanted.accounts.empty())) continue;
      PartitionAccess both = managed.wanted.access();
      if (!narrow(both, *more, site_.cluster->settings().has_account_tree)) {
        managed.wanted.access() = std::move(both);
        continue;
      }
      site_.findings.errors.push_back(text(
          "{}: with {}={} from partition_options, partition {} would admit nobody; it needs {}",
          place_of(site_, managed), option.key, printable(option.value), managed.wanted.name,
          printable(describe(managed.wanted))));
    }
  }

  /// The options that override what Steward would choose.
  void apply_options(ManagedPartition& managed) const {
    if (managed.is_adopted) return;
    for (const Setting& option : options_for(policy_, managed.wanted.name)) {
      if (option.value.empty()) continue;
      if (option.key == "PriorityTier") managed.wanted.tier = parse_whole(option.value).value_or(0);
      if (option.key == "State") managed.wanted.takes_jobs = managed.wanted.starts_jobs = true;
      if (option.key == "DefaultTime")
        managed.wanted.default_time = parse_time(option.value).value_or(kUnlimited);
      for (const PreemptMode mode : {PreemptMode::kOff, PreemptMode::kCancel, PreemptMode::kRequeue,
                                     PreemptMode::kSuspend}) {
        if (option.key == "PreemptMode" && same_word(option.value, name_of(mode)))
          managed.wanted.preempt_mode = mode;
      }
    }
  }

  Site& site_;
  const Policy& policy_;
  const Roster& roster_;
  /// For each owner, the members of all owners under it.
  std::vector<std::vector<Membership>> below_;
};

}  // namespace

void lay_out_partitions(Site& site, const Roster& roster) { Layout(site, roster).run(); }

std::size_t add_partition(Site& site, ManagedPartition managed) {
  const std::string& name = managed.wanted.name;
  if (!site.managed_by_name.emplace(name, site.managed.size()).second) {
    site.findings.errors.push_back(
        text("{}: the partition name {} is needed twice; rename an owner or a class",
             place_of(site, *site.managed_named(name)), printable(name)));
  }
  const std::vector<JobClass>& classes = site.policy->classes;
  if (!classes.empty() && (managed.is_owners() || managed.role == ManagedPartition::Role::kShared))
    managed.wanted.default_time = std::min(classes.front().max_time, managed.wanted.max_time);
  managed.actual = site.cluster->find_partition(name);
  if (managed.actual != nullptr && managed.actual->is_retired) managed.actual = nullptr;
  site.managed.push_back(std::move(managed));
  return site.managed.size() - 1;
}

PartitionAccess own_gates(const Partition& partition, const ClusterSettings& settings) {
  PartitionAccess gates = partition.access();
  gates.refuses_root = gates.refuses_root && !settings.refuses_root;
  return gates;
}

const Place& place_of(const Site& site, const ManagedPartition& managed) {
  if (managed.job_class != nullptr) return managed.job_class->place;
  return managed.role == ManagedPartition::Role::kShared ? site.policy->classes.front().place
                                                         : site.policy->owners[managed.owner].place;
}

std::vector<Setting> options_for(const Policy& policy, const std::string& partition) {
  std::vector<Setting> all;
  for (const PartitionOptions& options : policy.partition_options) {
    if (!options.matches(partition)) continue;
    for (const Setting& setting : options.settings) {
      std::erase_if(all, [&](const Setting& earlier) {
        return setting_name(earlier.key) == setting_name(setting.key);
      });
      all.push_back(setting);
    }
  }
  return all;
}

}  // namespace steward
