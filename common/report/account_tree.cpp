#include "report/account_tree.hpp"

namespace steward {

void AccountTree::add_account(const std::string& account, const std::string& parent) {
  if (!parent.empty()) parents_[lower(account)] = lower(parent);
}

void AccountTree::add_user(const std::string& user, const std::string& account, const Names& qos,
                           bool is_default) {
  User& known = users_[lower(user)];
  Names& allowed = known.qos[lower(account)];
  for (const std::string& name : qos) add_once(allowed, name);
  if (is_default) known.default_account = lower(account);
}

const AccountTree::User* AccountTree::user_of(const Job& job) const {
  return job.user == nullptr ? nullptr : lookup(users_, lower(job.user->name));
}

std::optional<Association> AccountTree::association(const Job& job,
                                                    const std::string& /*partition*/) const {
  Association found{job.account};
  // Deleted accounts keep their last parents, which can form a circle.
  for (const std::string* above = lookup(parents_, job.account);
       above != nullptr && !has(found.parents, *above); above = lookup(parents_, *above))
    found.parents.push_back(*above);
  const User* user = user_of(job);
  if (const Names* allowed = user == nullptr ? nullptr : lookup(user->qos, job.account))
    found.qos = *allowed;
  return found;
}

Names AccountTree::accounts_of(const Job& job) const {
  Names accounts;
  if (const User* user = user_of(job)) {
    for (const auto& each : user->qos) accounts.push_back(each.first);
  }
  return accounts;
}

std::optional<Qos> AccountTree::qos(const std::string& name) const {
  const auto found = std::ranges::find(qos_, lower(name), &Qos::name);
  return found == qos_.end() ? std::nullopt : std::optional(*found);
}

std::string AccountTree::account_of(const std::string& user, const std::string& named) const {
  const User* known = lookup(users_, lower(user));
  return named.empty() && known != nullptr ? known->default_account : named;
}

}  // namespace steward
