#include "limits/entrants.hpp"

#include <set>

namespace steward {

Entrants::Entrants(const Cluster& cluster, const Records& records)
    : settings_(cluster.settings()), all_(records.all_associations()) {
  for (const Qos& qos : records.all_qos())
    preempted_.insert(preempted_.end(), qos.preempts.begin(), qos.preempts.end());
}

std::vector<const UserAssociation*> Entrants::of(const Partition& partition) const {
  std::set<std::pair<std::string_view, std::string_view>> have_own;
  for (const UserAssociation& one : all_) {
    if (same_word(one.partition, partition.name))
      have_own.emplace(one.user, one.association.account);
  }
  std::vector<const UserAssociation*> found;
  for (const UserAssociation& one : all_) {
    const Association& association = one.association;
    const bool applies = one.partition.empty() ? !have_own.contains({one.user, association.account})
                                               : same_word(one.partition, partition.name);
    const Principal principal{
        nullptr, association.account,
        settings_.has_account_tree ? association.parents : std::span<const std::string>()};
    const auto is_admitted = [&](const std::string& qos) { return partition.admits_qos(qos); };
    if (applies && one.user != "root" && partition.admits_account_of(principal) &&
        (!settings_.enforces_qos || std::ranges::any_of(association.qos, is_admitted)))
      found.push_back(&one);
  }
  return found;
}

Names Entrants::accounts_for(const Partition& partition) const {
  Names accounts;
  for (const UserAssociation& one : all_) {
    if (same_word(one.partition, partition.name)) accounts.push_back(one.association.account);
  }
  return sorted(std::move(accounts));
}

std::optional<std::string> Entrants::common_qos(const Partition& partition) const {
  Names defaults;
  for (const UserAssociation* one : of(partition)) add_once(defaults, one->association.default_qos);
  return defaults.size() == 1 ? std::optional(defaults.front()) : std::nullopt;
}

Names Entrants::usable_qos(const Partition& partition) const {
  Names usable;
  for (const UserAssociation* one : of(partition)) {
    for (const std::string& qos : one->association.qos) {
      if (partition.admits_qos(qos)) add_once(usable, qos);
    }
  }
  return usable.empty() ? partition.allowed_qos : sorted(std::move(usable));
}

}  // namespace steward
