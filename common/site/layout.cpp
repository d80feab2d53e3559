// Which partitions a policy needs, with their nodes, members and limits. tiers.cpp orders them.

#include "site/layout.hpp"

#include <algorithm>

#include "site/entrances.hpp"
#include "site/pools.hpp"
#include "site/tiers.hpp"

namespace steward {
namespace {

std::vector<Membership> members_of(const Site& site, OwnerIndex owner) {
  std::vector<Membership> members;
  for (const MemberKind kind : {kByGroup, kByAccount}) {
    if (site.owners[owner].access[kind]) members.push_back({owner, kind});
  }
  return members;
}

/// A state says nothing of who the members are, so it cannot be passed on to a parent's nodes.
bool is_closed_by_state_alone(const Owner& owner) {
  return owner.adopted != nullptr && owner.access[kByGroup] == PartitionAccess() &&
         !(owner.adopted->takes_jobs && owner.adopted->starts_jobs);
}

class Layout {
 public:
  explicit Layout(Site& site) : site_(site), policy_(*site.policy), below_(site.owners.size()) {}

  void run() {
    for (OwnerIndex owner = 0; owner < site_.owners.size(); ++owner) note_below(owner);
    for (OwnerIndex owner = 0; owner < site_.owners.size(); ++owner) add_owner(owner);
    for (const JobClass& job_class : policy_.preempt_classes) add_preemptible(job_class);
    find_pools(site_);
    const std::size_t count = site_.managed.size();
    if (!site_.owners.empty()) add_shared();
    if (site_.managed.size() > count) site_.shared = &site_.managed.back();
    for (ManagedPartition& managed : site_.managed) apply_gate_options(managed);
    add_unowned_nodes();
    place_tiers(site_);
    for (ManagedPartition& managed : site_.managed) apply_options(managed);
    for (ManagedPartition& managed : site_.managed) note_adopted(managed);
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

  std::size_t add(ManagedPartition managed) {
    const std::string& name = managed.wanted.name;
    if (!site_.managed_by_name.emplace(name, site_.managed.size()).second) {
      site_.findings.errors.push_back(
          text("{}: the partition name {} is needed twice; rename an owner or a class",
               place_of(site_, *site_.managed_named(name)), printable(name)));
    }
    if (!policy_.classes.empty() && managed.job_class == nullptr) {
      managed.wanted.default_time =
          std::min(policy_.classes.front().max_time, managed.wanted.max_time);
    }
    measure(managed.wanted, site_.nodes());
    managed.actual = site_.cluster->find_partition(name);
    if (managed.actual != nullptr && managed.actual->is_retired) managed.actual = nullptr;
    site_.managed.push_back(std::move(managed));
    return site_.managed.size() - 1;
  }

  /// As many partitions like `first` as it takes to admit just these members.
  void add_for(const ManagedPartition& first, const std::vector<Membership>& members,
               const std::string& stem) {
    const Owner& host = site_.owners[first.owner];
    for (Entrance& entrance : entrances_for(site_, members)) {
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
      const std::size_t index = add(std::move(managed));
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
    const bool is_shared_with_affiliates =
        !managed.is_adopted && owner.max_time == policy_.affiliate_limit();
    for (const Membership& below : below_[managed.owner]) {
      const auto& access = site_.owners[below.owner].access[below.kind];
      const bool can_join = owner.members.everyone || (access && is_plain(*access));
      (is_shared_with_affiliates && can_join ? members : affiliates).push_back(below);
    }
    add_for(managed, members, name);

    managed.is_adopted = false;
    managed.role = ManagedPartition::Role::kAffiliates;
    managed.wanted.name = name + "-affiliates";
    managed.wanted.max_time = policy_.affiliate_limit();
    add_for(managed, affiliates, managed.wanted.name);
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
    managed.is_adopted = !owner.entry->partition.empty();
    managed.wanted.name = managed.is_adopted ? owner.entry->partition : name;
    managed.wanted.nodes = owner.nodes;
    managed.wanted.max_time = owner.max_time;
    if (owner.entry->has_nodes()) add_own(managed, owner);
    managed.is_adopted = false;
    if (owners_with_nodes(index) > 1) {
      managed.role = ManagedPartition::Role::kSpan;
      managed.wanted.name = name + "-span";
      managed.wanted.nodes = site_.affiliated_nodes({{index, kByGroup}});
      managed.wanted.max_time = std::min(policy_.affiliate_limit(), owner.max_time);
      add_for(managed, members_of(site_, index), managed.wanted.name);
    }
  }

  void add_preemptible(const JobClass& job_class) {
    ManagedPartition managed;
    managed.role = ManagedPartition::Role::kPreemptible;
    managed.job_class = &job_class;
    managed.is_adopted = !job_class.partition.empty();
    managed.wanted.name = managed.is_adopted ? job_class.partition : job_class.name;
    managed.wanted.max_time = job_class.max_time;
    const Partition* actual = site_.cluster->find_partition(managed.wanted.name);
    const auto error = [&](const std::string& what) {
      site_.findings.errors.push_back(text("{}: {}", job_class.place, what));
    };
    if (managed.is_adopted && actual == nullptr)
      error(text("there is no partition {} to adopt", printable(job_class.partition)));
    if (managed.is_adopted && actual != nullptr) {
      managed.wanted.nodes = actual->nodes;
      managed.wanted.access() = actual->access();
    }
    using Preemption = ClusterSettings::Preemption;
    const Preemption preemption = site_.cluster->settings().preemption;
    if (preemption == Preemption::kNone)
      error("preempt needs PreemptType=preempt/partition_prio or preempt/qos in slurm.conf");
    if (preemption == Preemption::kByQos && job_class.qos.empty() && !managed.is_adopted)
      error("under preempt/qos, a class with preempt needs a qos");
    if (preemption == Preemption::kByQos) {
      // With another QOS, a job there would be safe.
      if (!managed.is_adopted) managed.wanted.allowed_qos = {job_class.qos};
    } else {
      managed.wanted.preempt_mode = job_class.preempt.value_or(PreemptMode::kOff);
      managed.wanted.grace = job_class.grace.value_or(std::chrono::seconds(0));
    }
    add(std::move(managed));
  }

  void add_shared() {
    const bool needs_default = site_.site_default == nullptr;
    const auto limit = policy_.guest_limit();
    if (!limit) {
      // Slurm wants a default for jobs that reach it unrouted; its AllowGroups still holds.
      const auto first =
          std::find_if(site_.managed.begin(), site_.managed.end(),
                       [](const ManagedPartition& m) { return !m.is_adopted && m.is_owners(); });
      if (first != site_.managed.end()) first->wanted.is_default = needs_default;
      return;
    }
    ManagedPartition managed;
    managed.role = ManagedPartition::Role::kShared;
    managed.wanted.name = kSharedPartition;
    managed.wanted.max_time = *limit;
    managed.wanted.is_default = needs_default;
    add(std::move(managed));
  }

  /// A site with open partitions of its own has decided there what its other nodes are for.
  [[nodiscard]] bool unowned_are_free() const {
    const std::vector<Partition>& all = site_.cluster->partitions();
    return std::none_of(all.begin(), all.end(), [&](const Partition& p) {
      return site_.is_sites_own(p) &&
             (site_.managed_named(p.name) != nullptr || (p.groups.empty() && p.accounts.empty()));
    });
  }

  /// The guests' partitions have all owners' nodes, as the classes say. Of the other nodes, they
  /// get none that the site's own partitions keep from someone whom they admit.
  void add_unowned_nodes() {
    std::vector<const Partition*> pools = site_.pools;
    if (!site_.chooses_partitions() && site_.site_default != nullptr) pools = {site_.site_default};
    for (ManagedPartition& managed : site_.managed) {
      if (managed.is_owners() || managed.is_adopted) continue;
      NodeSet unowned = unowned_are_free() ? site_.nodes().all() : NodeSet();
      for (const Partition* pool : pools) {
        if (managed.job_class != nullptr) unowned |= pool->nodes;
      }
      unowned -= site_.owned;
      if (!unowned.empty()) managed.withheld = unowned & kept_from(managed.wanted);
      managed.wanted.nodes = site_.owned | (unowned - managed.withheld);
      measure(managed.wanted, site_.nodes());
    }
  }

  [[nodiscard]] NodeSet kept_from(const PartitionAccess& guests) const {
    NodeSet closed;
    NodeSet open;
    for (const Partition& partition : site_.cluster->partitions()) {
      if (!site_.is_sites_own(partition)) continue;
      const bool is_open = admits_all_of(own_gates(partition, site_.cluster->settings()), guests);
      (is_open ? open : closed) |= partition.nodes;
    }
    return closed - open;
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
  /// For each owner, the members of all owners under it.
  std::vector<std::vector<Membership>> below_;
};

}  // namespace

void lay_out_partitions(Site& site) { Layout(site).run(); }

PartitionAccess own_gates(const Partition& partition, const ClusterSettings& settings) {
  PartitionAccess gates = partition.access();
  gates.refuses_root = gates.refuses_root && !settings.refuses_root;
  return gates;
}

const Place& place_of(const Site& site, const ManagedPartition& managed) {
  if (managed.job_class != nullptr) return managed.job_class->place;
  return managed.is_owners() ? site.policy->owners[managed.owner].place
                             : site.policy->classes.front().place;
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
