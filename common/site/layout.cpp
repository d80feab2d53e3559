// Which partitions a policy needs, with their nodes, members and limits. tiers.cpp orders them.

#include "site/layout.hpp"

#include <algorithm>

#include "site/tiers.hpp"

namespace steward {
namespace {

void admit(Members& to, const Members& more) {
  to.groups.insert(to.groups.end(), more.groups.begin(), more.groups.end());
  to.accounts.insert(to.accounts.end(), more.accounts.begin(), more.accounts.end());
  to.everyone = to.everyone || more.everyone;
}

class Layout {
 public:
  explicit Layout(Site& site) : site_(site), policy_(*site.policy), below_(site.owners.size()) {}

  void run() {
    for (const Owner& owner : site_.owners) {
      for (auto up = owner.entry->parent; up; up = policy_.owners[*up].parent)
        admit(below_[*up], owner.members);
    }
    for (OwnerIndex owner = 0; owner < site_.owners.size(); ++owner) add_owner(owner);
    for (const JobClass& job_class : policy_.preempt_classes) add_preemptible(job_class);
    find_site_default();
    const std::size_t count = site_.managed.size();
    if (!site_.owners.empty()) add_shared();
    if (site_.managed.size() > count) site_.shared = &site_.managed.back();
    cover_all_with_preemptible();
    place_tiers(site_);
    for (ManagedPartition& managed : site_.managed) apply_options(managed);
  }

 private:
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
    site_.managed.push_back(std::move(managed));
    return site_.managed.size() - 1;
  }

  /// One managed for the members by group and one for those by account, as far as there are any.
  MemberPartitions add_for(ManagedPartition managed, const Members& members,
                           const std::string& stem) {
    MemberPartitions partitions;
    if (members.everyone) {
      partitions[kByGroup] = partitions[kByAccount] = add(managed);
      return partitions;
    }
    if (!members.groups.empty()) {
      managed.wanted.groups = sorted(members.groups);
      partitions[kByGroup] = add(managed);
      managed.wanted.groups.clear();
      managed.wanted.name = stem + "-accounts";
      managed.is_adopted = false;
    }
    if (!members.accounts.empty()) {
      managed.wanted.accounts = sorted(members.accounts);
      partitions[kByAccount] = add(managed);
    }
    return partitions;
  }

  /// The owner's own partitions, and those for the members of the owners below it.
  void add_own(ManagedPartition managed, Owner& owner) {
    const OwnerIndex index = managed.owner;
    const std::string& name = owner.entry->name;
    const bool is_shared_with_affiliates =
        !managed.is_adopted && owner.max_time == policy_.affiliate_limit();
    Members members = owner.members;
    if (is_shared_with_affiliates) admit(members, below_[index]);
    owner.own = owner.affiliates = add_for(managed, members, name);

    managed.is_adopted = false;
    managed.wanted.max_time = policy_.affiliate_limit();
    if (!is_shared_with_affiliates) {
      managed.role = ManagedPartition::Role::kAffiliates;
      managed.wanted.name = name + "-affiliates";
      owner.affiliates = add_for(managed, below_[index], managed.wanted.name);
    }
  }

  [[nodiscard]] std::size_t owners_with_nodes(OwnerIndex index) const {
    std::size_t count = 0;
    for (std::optional up = index; up; up = policy_.owners[*up].parent)
      count += policy_.owners[*up].has_nodes() ? 1 : 0;
    return count;
  }

  void add_owner(OwnerIndex index) {
    Owner& owner = site_.owners[index];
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
      owner.span = add_for(managed, owner.members, managed.wanted.name);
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
      managed.wanted.groups = actual->groups;
      managed.wanted.accounts = actual->accounts;
    }
    using Preemption = ClusterSettings::Preemption;
    const Preemption preemption = site_.cluster->settings().preemption;
    if (preemption == Preemption::kNone)
      error("preempt needs PreemptType=preempt/partition_prio or preempt/qos in slurm.conf");
    if (preemption == Preemption::kByQos && job_class.qos.empty())
      error("under preempt/qos, a class with preempt needs a qos");
    if (preemption == Preemption::kByQos) {
      managed.wanted.allowed_qos = {job_class.qos};  // With another QOS, a job there would be safe.
    } else {
      managed.wanted.preempt_mode = job_class.preempt.value_or(PreemptMode::kOff);
      managed.wanted.grace = job_class.grace.value_or(std::chrono::seconds(0));
    }
    add(std::move(managed));
  }

  void find_site_default() {
    const Partition* partition = site_.cluster->default_partition();
    if (partition == nullptr || !site_.is_sites_own(*partition)) return;
    site_.site_default = partition;
    const ManagedPartition* managed = site_.managed_named(partition->name);
    if (!site_.owners.empty() && !partition->nodes.intersects(site_.owned) && managed == nullptr)
      site_.pool = partition;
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
    managed.wanted.nodes = unowned_are_free() ? site_.nodes().all() : site_.owned;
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

  void cover_all_with_preemptible() {
    for (ManagedPartition& managed : site_.managed) {
      if (managed.job_class == nullptr || managed.is_adopted) continue;
      managed.wanted.nodes = unowned_are_free() ? site_.nodes().all() : site_.owned;
      const Partition* pool = site_.owners.empty() ? site_.site_default : site_.pool;
      if (pool != nullptr) managed.wanted.nodes |= pool->nodes;
      measure(managed.wanted, site_.nodes());
    }
  }

  /// The options that override what Steward would choose.
  void apply_options(ManagedPartition& managed) const {
    if (managed.is_adopted) return;
    for (const Setting& option : options_for(policy_, managed.wanted.name)) {
      if (option.value.empty()) continue;
      if (option.key == "PriorityTier") managed.wanted.tier = parse_whole(option.value).value_or(0);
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
  std::vector<Members> below_;  ///< For each owner, the members of all owners under it.
};

}  // namespace

void lay_out_partitions(Site& site) { Layout(site).run(); }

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
