// What only the CLI can find out about guarantees: users and accounts that rival guarantees claim,
// and borrowers that Slurm could not preempt.

#include "checks.hpp"

#include "review/borrowers.hpp"
#include "slurm/client/accounts.hpp"

namespace steward {
namespace {

void check_rivals(const Site& site, Findings& findings) {
  const Policy& policy = *site.policy;
  Names users;
  Names accounts;
  for (const GuaranteeEntry& guarantee : policy.guarantees) {
    const Members& members = guarantee.members;
    users.insert(users.end(), members.users.begin(), members.users.end());
    accounts.insert(accounts.end(), members.accounts.begin(), members.accounts.end());
    for (const std::string& group : members.groups) {
      const Names in_group = look_up_group(group).value_or(Names());
      users.insert(users.end(), in_group.begin(), in_group.end());
    }
  }
  const auto names_of = [&](std::vector<GuaranteeIndex> indexes) {
    std::sort(indexes.begin(), indexes.end());
    Names names;
    for (const GuaranteeIndex index : indexes) names.push_back(policy.guarantees[index].name);
    return join(names, " and ");
  };
  const auto tell = [&](const std::string& who, std::vector<GuaranteeIndex> matches) {
    std::erase_if(matches,
                  [&](GuaranteeIndex index) { return site.guarantees[index].is_dormant(); });
    const std::vector<GuaranteeIndex> counted = site.guarantees.narrow({matches}).guarantees;
    if (counted.size() == matches.size()) return;
    findings.warnings.push_back(text("{} matches the guarantees {}, and counts for {}",
                                     printable(who), names_of(matches), names_of(counted)));
  };
  for (const std::string& name : sorted(users)) {
    const Identity user = look_up_user(name).value_or(Identity{std::nullopt, name});
    tell("user " + name, site.holders->all_of({&user}));
  }
  for (const std::string& account : sorted(accounts))
    tell("account " + account, site.holders->all_of({nullptr, account}));
}

}  // namespace

void check_holders(const Context& context, Findings& findings) {
  const Site& site = *context.site;
  check_rivals(site, findings);
  if (site.policy->borrowers.empty()) return;
  const std::unique_ptr<Records> records = context.live ? load_records(*context.live) : nullptr;
  findings.add(check_borrowers(site, records ? *records : no_records()));
}

}  // namespace steward
