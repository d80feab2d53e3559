// Finds users and accounts that several guarantees claim.

#include "checks.hpp"

namespace steward {

void check_holders(const Context& context, Findings& findings) {
  const Policy& policy = *context.site->policy;
  Names users;
  ByName<Names> by_account;
  for (const GuaranteeEntry& guarantee : policy.guarantees) {
    users.insert(users.end(), guarantee.members.users.begin(), guarantee.members.users.end());
    for (const std::string& account : guarantee.members.accounts)
      by_account[account].push_back(guarantee.name);
    for (const std::string& group : guarantee.members.groups) {
      const Names members = look_up_group(group).value_or(Names());
      users.insert(users.end(), members.begin(), members.end());
    }
  }
  const auto tell = [&](const std::string& who, const Names& matches, Holder holder) {
    if (matches.size() < 2) return;
    findings.warnings.push_back(text("{} matches the guarantees {}, and counts for {}",
                                     printable(who), join(matches, " and "),
                                     policy.guarantees[holder].name));
  };
  for (const std::string& name : sorted(users)) {
    const Identity user = look_up_user(name).value_or(Identity{std::nullopt, name});
    Names matches;
    for (const GuaranteeEntry& guarantee : policy.guarantees) {
      const auto is_in = [&](const std::string& group) { return has(user.groups, group); };
      if (has(guarantee.members.users, name) ||
          std::any_of(guarantee.members.groups.begin(), guarantee.members.groups.end(), is_in)) {
        matches.push_back(guarantee.name);
      }
    }
    tell("user " + name, matches, policy.holder_of(&user, ""));
  }
  for (const auto& [account, matches] : by_account)
    tell("account " + account, matches, policy.holder_of(nullptr, account));
}

}  // namespace steward
