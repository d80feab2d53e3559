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

const Party& Attribution::party(Uid uid, std::string_view account, std::string_view qos) {
  ByName<Party>& known_parties = parties_[uid];
  std::string key = std::string(account).append(",").append(qos);
  if (const Party* known = lookup(known_parties, key)) return *known;
  Party party{users_(uid)};
  Job job{.user = party.user, .uid = uid, .account = lower(account), .qos = std::string(qos)};
  if (!account.empty()) look_up_names(site_, records_, job);
  party.guarantees = site_.holders->all_of(job.principal());
  for (const Membership& membership : site_.memberships(job, during_)) {
    party.owners.push_back(membership.owner);
    for (std::optional owner = membership.owner; owner; owner = parent_of(*owner))
      add_once(party.affiliated, *owner);
  }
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
