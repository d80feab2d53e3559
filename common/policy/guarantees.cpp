// `guarantees`: what is kept free for whom.

#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostGuarantees = 1000;

void add_guarantee(const Field& entry, Policy& policy) {
  GuaranteeEntry next{
      name_of(entry), entry.place(), read_members(entry), entry.require("count").count(), {}, {}};
  if (next.members.empty() || next.members.everyone)
    entry.refuse("name its users, groups or accounts");
  if (const auto from = entry.find("from")) next.from = {from->place(), "", from->word()};
  if (const auto lend = entry.find("lend_up_to")) {
    next.lend_up_to = lend->time();
    if (next.lend_up_to == kUnlimited) lend->refuse("lending without a limit is no guarantee");
  }
  const Holder holder = policy.guarantees.size();
  for (const std::string& user : next.members.users) policy.holders.by_user.emplace(user, holder);
  for (const std::string& group : next.members.groups)
    policy.holders.by_group.emplace(group, holder);
  for (const std::string& name : next.members.accounts)
    policy.holders.by_account.emplace(name, holder);
  policy.guarantees.push_back(std::move(next));
}

void read_guarantees(const Field& field, const Section& section, Policy& policy) {
  for (const Field& entry : section.entries(field, kMostGuarantees)) add_guarantee(entry, policy);
  if (policy.guarantees.empty()) return;
  policy.plugins.require(&Plugins::select, "guarantees");
  policy.plugins.employ(&Plugins::job_submit);  // It words the refusals.
}

}  // namespace

Holder Holders::of(const Identity* user, std::string_view account) const {
  if (user != nullptr) {
    if (const Holder* holder = lookup(by_user, user->name)) return *holder;
  }
  if (const Holder* holder = lookup(by_account, account)) return *holder;
  Holder first = kNoHolder;
  if (user == nullptr || by_group.empty()) return first;
  for (const std::string& group : user->groups) {
    if (const Holder* holder = lookup(by_group, group)) first = std::min(first, *holder);
  }
  return first;
}

Section guarantees_section() {
  return {"guarantees",
          {"users", "groups", "accounts", "count", "from", "lend_up_to"},
          read_guarantees};
}

}  // namespace steward
