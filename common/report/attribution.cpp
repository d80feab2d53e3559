#include "report/attribution.hpp"

#include <algorithm>
#include <numeric>

#include "limits/look_up.hpp"

namespace steward {

Attribution::Attribution(const Site& site, const Records& records, UserSource users,
                         std::optional<Dates> during)
    : site_(site),
      records_(records),
      users_(std::move(users)),
      during_(during),
      owners_(site.nodes().index_limit()) {
  for (OwnerIndex owner = 0; owner < site.owners.size(); ++owner)
    site.owners[owner].nodes.for_each([&](NodeIndex node) { owners_[node] = owner; });
}

// An adopted partition may admit more than the members whom the policy names.
std::optional<OwnerIndex> Attribution::proven_by(std::string_view partition) const {
  const ManagedPartition* managed = site_.managed_named(partition);
  if (managed == nullptr || !managed->is_owners()) return std::nullopt;
  const OwnerEntry& owner = *site_.owners[managed->owner].entry;
  const bool names_members = !owner.members.groups.empty() || !owner.members.accounts.empty() ||
                             !owner.members.qos.empty();
  if ((managed->is_adopted && names_members) ||
      (owner.dates & during_.value_or(Dates{site_.time, site_.time + 1})).empty())
    return std::nullopt;
  return managed->owner;
}

bool Attribution::is_guests(const Job& job) const {
  const auto is_its_qos = [&](const auto& kind) {
    return !job.qos.empty() && same_word(kind.qos, job.qos);
  };
  return std::ranges::any_of(site_.policy->preempt_classes, is_its_qos) ||
         std::ranges::any_of(site_.policy->borrowers, is_its_qos) ||
         std::ranges::any_of(site_.preemptible, [&](const ManagedPartition* managed) {
           return has(managed->partition().accounts, job.account);
         });
}

void Attribution::add_owner(Party& party, OwnerIndex owner) const {
  add_once(party.owners, owner);
  for (std::optional up = owner; up; up = parent_of(*up)) add_once(party.affiliated, *up);
}

/// Those that routing would find under the user's other accounts and QOSs.
void Attribution::add_owners_of_guest(Party& party, const Job& job) const {
  for (const std::string& account : records_.accounts_of(job)) {
    Job other{.user = job.user, .uid = job.uid, .account = account};
    look_up_names(site_, records_, other);
    other.qos = join(records_.association(other, "").value_or(Association()).qos);
    for (const Membership& membership : site_.memberships(other, during_))
      add_owner(party, membership.owner);
  }
}

const Party& Attribution::party(Uid uid, std::string_view account, std::string_view qos,
                                const Proof& proof) {
  ByName<Party>& known_parties = parties_[uid];
  std::string key(account);
  for (const std::string_view part : {qos, proof.user, proof.group, proof.partition})
    key.append(",").append(part);
  if (const Party* known = lookup(known_parties, key)) return *known;
  Party party{users_(uid)};
  Identity user = *party.user;
  if (user.groups.empty() && !proof.user.empty()) user.name = proof.user;
  if (!proof.group.empty()) user.groups.emplace_back(proof.group);
  user.groups = sorted(std::move(user.groups));
  Job job{.user = &user, .uid = uid, .account = lower(account), .qos = std::string(qos)};
  if (!account.empty()) look_up_names(site_, records_, job);
  party.guarantees = site_.holders->all_of(job.principal());
  for (const Membership& membership : site_.memberships(job, during_))
    add_owner(party, membership.owner);
  if (const auto owner = proven_by(proof.partition); owner && !has(party.affiliated, *owner))
    add_owner(party, *owner);
  if (!acting_for(party, std::nullopt) && is_guests(job)) add_owners_of_guest(party, job);
  return known_parties.emplace(std::move(key), std::move(party)).first->second;
}

std::optional<OwnerIndex> Attribution::parent_of(OwnerIndex owner) const {
  return site_.owners[owner].entry->parent;
}

bool Attribution::is_within(OwnerIndex owner, OwnerIndex top) const {
  std::optional step = owner;
  while (step && *step != top) step = parent_of(*step);
  return step.has_value();
}

std::optional<OwnerIndex> Attribution::acting_for(const Party& party,
                                                  std::optional<OwnerIndex> host) const {
  if (host && has(party.owners, *host)) return host;
  const auto is_private = [&](OwnerIndex owner) { return !site_.owners[owner].is_public(); };
  for (std::optional top = host; top; top = parent_of(*top)) {
    for (const OwnerIndex owner : party.owners) {
      if (is_private(owner) && is_within(owner, *top)) return owner;
    }
  }
  const auto first = std::find_if(party.owners.begin(), party.owners.end(), is_private);
  return first == party.owners.end() ? std::nullopt : std::optional(*first);
}

bool has_guests_accounts(const Site& site) {
  const auto has_qos = [](const auto& kind) { return !kind.qos.empty(); };
  return std::ranges::any_of(site.policy->preempt_classes, has_qos) ||
         std::ranges::any_of(site.policy->borrowers, has_qos) ||
         std::ranges::any_of(site.preemptible, [](const ManagedPartition* managed) {
           return !managed->partition().accounts.empty();
         });
}

std::vector<double> spread(double total, std::span<const double> sizes) {
  std::vector<double> shares(sizes.size());
  const double room = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  if (total >= room) {  // The nodes were larger then, or Slurm counted threads.
    for (std::size_t i = 0; i < sizes.size(); ++i)
      shares[i] = room > 0 ? total * sizes[i] / room : total / static_cast<double>(sizes.size());
    return shares;
  }
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return sizes[a] < sizes[b]; });
  auto left = static_cast<double>(sizes.size());
  for (const std::size_t i : order) {
    shares[i] = std::min(sizes[i], total / left--);
    total -= shares[i];
  }
  return shares;
}

}  // namespace steward
