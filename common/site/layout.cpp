#include "site/layout.hpp"

#include <algorithm>

namespace steward {
namespace {

// Slurm tries a job's partitions from the highest tier down: own, parents, spanning, shared.
constexpr unsigned kSharedTier = 1;
constexpr unsigned kSpanTier = 2;
constexpr unsigned kRootTier = 3;

void admit(Members& to, const Members& more) {
  to.groups.insert(to.groups.end(), more.groups.begin(), more.groups.end());
  to.accounts.insert(to.accounts.end(), more.accounts.begin(), more.accounts.end());
  to.everyone = to.everyone || more.everyone;
}

class Layout {
 public:
  explicit Layout(Site& site) : site_(site), policy_(*site.policy), below_(site.owners.size()) {}

  void run() {
    if (site_.owners.empty()) return;
    for (const Owner& owner : site_.owners) {
      for (auto up = owner.entry->parent; up; up = policy_.owners[*up].parent)
        admit(below_[*up], owner.members);
    }
    for (OwnerIndex owner = 0; owner < site_.owners.size(); ++owner) add_owner(owner);
    add_shared();
  }

 private:
  std::size_t add(ManagedPartition lane) {
    const std::string& name = lane.wanted.name;
    if (!site_.managed_by_name.emplace(name, site_.managed.size()).second) {
      const OwnerIndex owner = site_.managed_named(name)->owner;
      site_.findings.errors.push_back(
          text("{}: the partition name {} is needed twice; rename an owner",
               policy_.owners[owner].place, printable(name)));
    }
    if (!policy_.classes.empty()) {
      lane.wanted.default_time = std::min(policy_.classes.front().max_time, lane.wanted.max_time);
    }
    measure(lane.wanted, site_.nodes());
    lane.actual = site_.cluster->find_partition(name);
    site_.managed.push_back(std::move(lane));
    return site_.managed.size() - 1;
  }

  /// One lane for the members by group and one for those by account, as far as there are any.
  MemberPartitions add_door(ManagedPartition lane, const Members& members,
                            const std::string& stem) {
    MemberPartitions door;
    if (members.everyone) {
      door[kByGroup] = door[kByAccount] = add(lane);
      return door;
    }
    if (!members.groups.empty()) {
      lane.wanted.groups = sorted(members.groups);
      door[kByGroup] = add(lane);
      lane.wanted.groups.clear();
      lane.wanted.name = stem + "-accounts";
      lane.is_adopted = false;
    }
    if (!members.accounts.empty()) {
      lane.wanted.accounts = sorted(members.accounts);
      door[kByAccount] = add(lane);
    }
    return door;
  }

  void add_owner(OwnerIndex index) {
    Owner& owner = site_.owners[index];
    const std::string& name = owner.entry->name;
    ManagedPartition lane;
    lane.owner = index;
    lane.is_adopted = !owner.entry->partition.empty();
    lane.wanted.name = lane.is_adopted ? owner.entry->partition : name;
    lane.wanted.nodes = owner.nodes;
    lane.wanted.max_time = owner.max_time;
    lane.wanted.tier = kRootTier + owner.depth;
    const bool shares_door = !lane.is_adopted && owner.max_time == policy_.affiliate_limit();
    Members members = owner.members;
    if (shares_door) admit(members, below_[index]);
    owner.own = owner.affiliates = add_door(lane, members, name);

    lane.is_adopted = false;
    lane.wanted.max_time = policy_.affiliate_limit();
    if (!shares_door) {
      lane.role = ManagedPartition::Role::kAffiliates;
      lane.wanted.name = name + "-affiliates";
      owner.affiliates = add_door(lane, below_[index], lane.wanted.name);
    }
    if (owner.entry->parent) {
      lane.role = ManagedPartition::Role::kSpan;
      lane.wanted.name = name + "-span";
      lane.wanted.nodes = site_.affiliated_nodes({{index, kByGroup}});
      lane.wanted.max_time = std::min(lane.wanted.max_time, owner.max_time);
      lane.wanted.tier = kSpanTier;
      owner.span = add_door(lane, owner.members, lane.wanted.name);
    }
  }

  void add_shared() {
    const auto is_foreign = [&](const Partition& partition) {
      return site_.managed_named(partition.name) == nullptr && partition.name != kSharedPartition;
    };
    const std::vector<Partition>& all = site_.cluster->partitions();
    const Partition* site_default = site_.cluster->default_partition();
    const ManagedPartition* default_lane =
        site_default == nullptr ? nullptr : site_.managed_named(site_default->name);
    const bool has_default =
        site_default != nullptr &&
        (is_foreign(*site_default) || (default_lane != nullptr && default_lane->is_adopted));
    if (has_default && !site_default->nodes.intersects(site_.owned)) site_.pool = site_default;

    const auto limit = policy_.guest_limit();
    if (!limit) {
      // Slurm wants a default for jobs that reach it unrouted; the gate still holds.
      const auto first = std::find_if(site_.managed.begin(), site_.managed.end(),
                                      [](const ManagedPartition& l) { return !l.is_adopted; });
      if (first != site_.managed.end()) first->wanted.is_default = !has_default;
      return;
    }
    ManagedPartition lane;
    lane.role = ManagedPartition::Role::kShared;
    lane.wanted.name = kSharedPartition;
    // A site with open partitions of its own has decided there what its other nodes are for.
    const auto is_open = [&](const Partition& p) {
      return is_foreign(p) && p.groups.empty() && p.accounts.empty();
    };
    const auto is_adopted = [](const ManagedPartition& other) { return other.is_adopted; };
    const bool has_own = std::any_of(all.begin(), all.end(), is_open) ||
                         std::any_of(site_.managed.begin(), site_.managed.end(), is_adopted);
    lane.wanted.nodes = has_own ? site_.owned : site_.nodes().all();
    lane.wanted.max_time = *limit;
    lane.wanted.tier = kSharedTier;
    lane.wanted.is_default = !has_default;
    const std::size_t index = add(std::move(lane));
    site_.shared = &site_.managed[index];
  }

  Site& site_;
  const Policy& policy_;
  std::vector<Members> below_;  ///< For each owner, the members of all owners under it.
};

}  // namespace

// slurm.conf takes `#` for a comment and `\` for an escape, inside quotes too.
std::string conf_value(const std::string& value) {
  std::string escaped;
  for (const char c : value) {
    if (c == '#' || c == '\\') escaped += '\\';
    escaped += c;
  }
  const bool is_plain =
      !value.empty() && std::none_of(value.begin(), value.end(),
                                     [](unsigned char c) { return c <= ' ' || c >= 0x80; });
  return is_plain ? escaped : '"' + escaped + '"';
}

void lay_out_partitions(Site& site) { Layout(site).run(); }

std::string partition_line(const NodeTable& nodes, const Partition& partition) {
  std::string line = text("PartitionName={} Nodes={}", partition.name,
                          conf_value(nodes.hostlist(partition.nodes)));
  if (!partition.groups.empty()) line += " AllowGroups=" + conf_value(join(partition.groups));
  if (!partition.accounts.empty()) line += " AllowAccounts=" + conf_value(join(partition.accounts));
  line += " MaxTime=" + format_time(partition.max_time);
  if (partition.default_time) line += " DefaultTime=" + format_time(*partition.default_time);
  return line +
         text(" PriorityTier={}{}", partition.tier, partition.is_default ? " Default=YES" : "");
}

}  // namespace steward
