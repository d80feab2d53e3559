// The part of `steward check` that finds members whom Slurm cannot admit by itself.
//
// Slurm reads a group's members from the group's entry. Some directories leave that empty, and name
// only each user's groups. An empty entry alone proves nothing, so this looks for a member: among
// the caller, the users that the policy names, and those who have jobs.

#include <unistd.h>

#include <set>

#include "checks.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostSampled = 500;

Names groups_that_list_nobody(const Site& site) {
  Names groups;
  for (const ManagedPartition& managed : site.managed) {
    const Names& allowed = managed.partition().groups;
    groups.insert(groups.end(), allowed.begin(), allowed.end());
  }
  groups = sorted(std::move(groups));
  std::erase_if(groups, [](const std::string& group) {
    const std::optional<Names> members = look_up_group(group);
    return !members || !members->empty();
  });
  return groups;
}

std::vector<Identity> sample_of_users(const Context& context) {
  std::set<Uid> uids{getuid()};
  for (const auto& [name, user] : context.roster.users) uids.insert(user.uid.value_or(0));
  if (context.live) {
    for (const JobInfo& job : load_jobs(context.site->nodes()).value_or(std::vector<JobInfo>())) {
      if (uids.size() < kMostSampled) uids.insert(job.uid);
    }
  }
  std::vector<Identity> users;
  for (const Uid uid : uids) {
    if (auto user = look_up_uid(uid)) users.push_back(std::move(*user));
  }
  return users;
}

}  // namespace

Names forget_directory_if_foreign(const Common& common, Context& context) {
  const Policy& policy = *context.site->policy;
  Roster& roster = context.roster;
  Names named = policy.named(&Members::groups);
  const Names users = policy.named(&Members::users);
  if (common.conf.empty() || !std::ranges::includes(roster.unknown_groups, named) ||
      !std::ranges::includes(roster.unknown_users, users) || named.size() + users.size() == 0)
    return {};
  roster.unknown_groups.clear();
  roster.unknown_users.clear();
  context.site = bind_site(context.site->policy, context.site->cluster, roster, context.site->time);
  named.insert(named.end(), users.begin(), users.end());
  return {text(
      "this host knows none of the policy's users and groups ({}), so their names are not checked",
      printable(join(named, ", ")))};
}

void check_members(const Context& context, Findings& findings) {
  const Names groups = groups_that_list_nobody(*context.site);
  if (groups.empty()) return;
  const std::vector<Identity> users = sample_of_users(context);
  for (const std::string& group : groups) {
    const auto member = std::find_if(users.begin(), users.end(), [&](const Identity& user) {
      return user.primary_group != group && has(user.groups, group);
    });
    if (member == users.end()) continue;
    findings.warnings.push_back(text(
        "group {} lists no members, though {} is one, as with sssd's ignore_group_members; Slurm "
        "admits them only while job_submit/steward adds them, and a first job takes a second "
        "longer",
        printable(group), printable(member->name)));
  }
}

}  // namespace steward
