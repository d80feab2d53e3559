#include "import/roles.hpp"

#include "site/tiers.hpp"

namespace steward {
namespace {

/// A partition for no longer than this is for debugging, unless the default one is as short.
constexpr Minutes kLongestDebug = std::chrono::hours(4);

Names users_among(const std::vector<const UserAssociation*>& associations) {
  Names users;
  for (const UserAssociation* one : associations) users.push_back(one->user);
  return sorted(std::move(users));
}

/// The most of each resource that one of its nodes has.
Tres largest_in(const Partition& partition) {
  Tres largest;
  for (const KindCount& each : partition.kinds) largest = most(largest, each.kind->capacity);
  return largest;
}

/// Half as much memory again on a node, or a GRES of another kind or type.
bool adds_to(const Tres& known, const Tres& more) {
  bool adds = 2 * more[kMem] >= 3 * known[kMem];
  more.for_each(
      [&](Resource resource, std::uint64_t /*count*/) { adds = adds || known[resource] == 0; });
  return adds;
}

}  // namespace

Roles::Roles(const Cluster& cluster, const Records& records)
    : cluster_(cluster),
      records_(records),
      entrants_(cluster, records),
      default_(cluster.default_partition()) {
  if (default_ != nullptr) default_users_ = users_among(entrants_.of(*default_));
}

bool Roles::is_closed(const Partition& partition) const {
  if (partition.groups.empty() && partition.accounts.empty())
    return !accounts_by_association(partition).empty() || is_closed_by_qos(partition);
  // Some sites put all their users into one group.
  return default_ == nullptr || !admits_all_of({partition.groups, partition.accounts},
                                               {default_->groups, default_->accounts});
}

/// Many sites tie a QOS to each public partition, which everyone then has.
bool Roles::is_closed_by_qos(const Partition& partition) const {
  if (partition.allowed_qos.empty() || !cluster_.settings().enforces_qos || default_ == nullptr ||
      partition.nodes.intersects(default_->nodes))
    return false;
  std::vector<const UserAssociation*> entrants = entrants_.of(partition);
  std::erase_if(entrants, [&](const UserAssociation* one) {
    return std::ranges::none_of(one->association.qos, [&](const std::string& qos) {
      return partition.admits_qos(qos) && !entrants_.is_preempted(qos);
    });
  });
  Names everyone = default_users_;
  std::erase(everyone, "root");
  return !entrants.empty() && !std::ranges::includes(users_among(entrants), everyone);
}

Names Roles::accounts_by_association(const Partition& partition) const {
  if (!partition.groups.empty() || !partition.accounts.empty() || partition.is_default ||
      !cluster_.settings().enforces_associations)
    return {};
  Names accounts = entrants_.accounts_for(partition);
  if (accounts.empty()) return {};
  // Other sites give every user an association for every partition.
  std::vector<const UserAssociation*> own = entrants_.of(partition);
  std::erase_if(own, [](const UserAssociation* one) { return one->partition.empty(); });
  const bool is_everyones =
      !default_users_.empty() && std::ranges::includes(users_among(own), default_users_) &&
      std::ranges::any_of(entrants_.of(*default_), [&](const UserAssociation* one) {
        return has(accounts, one->association.account);
      });
  return is_everyones ? Names() : accounts;
}

/// A partition for everyone else lies over its nodes, and denies the accounts that it is for.
bool Roles::is_shunned(const Partition& partition) const {
  return !partition.accounts.empty() &&
         std::ranges::any_of(cluster_.partitions(), [&](const Partition& other) {
           return std::ranges::includes(other.denied_accounts, partition.accounts) &&
                  !other.nodes.empty() && partition.nodes.includes(other.nodes);
         });
}

Roles::Preemption Roles::preemption_in(const Partition& partition) const {
  if (can_be_preempted(cluster_, partition)) return {partition.preempt_mode};
  const ClusterSettings& settings = cluster_.settings();
  if (settings.preemption != ClusterSettings::Preemption::kByQos) return {};
  if (!entrants_.are_known())
    return {is_shunned(partition) ? settings.preempt_mode : PreemptMode::kOff};
  const std::optional<std::string> common = entrants_.common_qos(partition);
  const Names usual =
      common && partition.admits_qos(*common) ? Names{*common} : entrants_.usable_qos(partition);
  if (usual.empty() ||
      !std::ranges::all_of(usual, [&](const auto& qos) { return entrants_.is_preempted(qos); }))
    return {};
  return {records_.qos(usual.front()).value_or(Qos()).preempt_mode.value_or(settings.preempt_mode),
          common == usual.front() ? usual.front() : ""};
}

bool Roles::is_for_guests(const Partition& partition) const {
  if (is_shunned(partition)) return true;
  if (preemption_in(partition).mode == PreemptMode::kOff) return false;
  // An owner's jobs may give way too, to urgent ones. A guest's give way to those of a smaller
  // partition.
  return std::ranges::any_of(cluster_.partitions(), [&](const Partition& other) {
    const bool is_host = other.node_count < partition.node_count || other.is_default;
    return is_host && &other != &partition && !other.nodes.empty() &&
           partition.nodes.includes(other.nodes) &&
           (other.groups != partition.groups || other.accounts != partition.accounts) &&
           (can_preempt(other, partition) || (partition.preempt_mode == PreemptMode::kOff &&
                                              preemption_in(other).mode == PreemptMode::kOff));
  });
}

std::vector<const Partition*> Roles::pools(const NodeSet& owned) const {
  if (default_ == nullptr) return {};
  std::vector<const Partition*> candidates;
  for (const Partition& partition : cluster_.partitions()) {
    if (!partition.is_default && !partition.is_hidden && partition.takes_jobs &&
        partition.starts_jobs && !partition.is_root_only && !partition.needs_reservation &&
        !partition.nodes.intersects(owned) &&
        (partition.max_time > kLongestDebug || partition.max_time >= default_->max_time) &&
        !is_closed(partition) && preemption_in(partition).mode == PreemptMode::kOff)
      candidates.push_back(&partition);
  }
  // A job takes the first that suits it, so the scarcest come last. Of two alike, the larger
  // stands.
  std::ranges::stable_sort(candidates, {}, [](const Partition* partition) {
    const Tres largest = largest_in(*partition);
    return std::tuple(largest[kGpu] != 0, largest[kMem], ~partition->node_count,
                      -partition->max_time);
  });
  std::vector<const Partition*> pools{default_};
  Tres known = largest_in(*default_);
  for (const Partition* partition : candidates) {
    const Tres largest = largest_in(*partition);
    if (pools.size() == kMostPools || !adds_to(known, largest)) continue;
    pools.push_back(partition);
    known = most(known, largest);
  }
  return pools;
}

}  // namespace steward
