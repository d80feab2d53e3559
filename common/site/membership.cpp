// Which owners a job belongs to.

#include "site/site.hpp"

namespace steward {
namespace {

bool passes(const Names& allowed, const Names& denied, const Names& names) {
  const auto is_on = [&](const Names& list) {
    return std::ranges::any_of(
        names, [&](const std::string& name) { return std::ranges::binary_search(list, name); });
  };
  return (allowed.empty() || is_on(allowed)) && !is_on(denied);
}

}  // namespace

std::vector<Membership> Site::candidates(const Job& job) const {
  std::vector<Membership> found;
  const auto add = [&](const std::vector<OwnerIndex>* indexes, MemberKind kind) {
    if (indexes == nullptr) return;
    for (const OwnerIndex owner : *indexes) found.push_back({owner, kind});
  };
  if (job.user != nullptr) {
    for (const std::string& group : job.user->groups)
      add(lookup(owners_by[kByGroup], group), kByGroup);
  }
  if (!job.account.empty()) add(lookup(owners_by[kByAccount], job.account), kByAccount);
  for (const std::string& parent : job.parent_accounts)
    add(lookup(owners_by[kByAccount], parent), kByAccount);
  add(&unlisted_owners, kByGroup);
  // Nodes that are everyone's come after the user's own.
  const auto rank = [&](const Membership& m) {
    return std::tuple(owners[m.owner].is_public(), ~owners[m.owner].depth, m.owner, m.kind);
  };
  std::sort(found.begin(), found.end(),
            [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  found.erase(std::unique(found.begin(), found.end(),
                          [](const auto& a, const auto& b) { return a.owner == b.owner; }),
              found.end());
  return found;
}

std::vector<Membership> Site::memberships(const Job& job) const {
  std::vector<Membership> found = candidates(job);
  std::erase_if(found, [&](const Membership& candidate) {
    return !is_member(job, candidate, job.qos.empty() ? job.default_qos : job.qos);
  });
  return found;
}

// Where a list of groups or accounts has vouched for the job, what is not known of it, such as a
// past job's submit host, does not count against it.
bool Site::is_member(const Job& job, Membership candidate, std::string_view qos) const {
  const Owner& owner = owners[candidate.owner];
  if (owner.adopted == nullptr) return true;
  const std::optional<PartitionAccess>& access = owner.access[candidate.kind];
  if (!access) return false;
  const bool is_listed = !owner.members.everyone;
  if (!is_listed && access->needs_reservation && job.reservation_name.empty()) return false;
  if (access->is_root_only && job.uid != 0U && job.uid != cluster->settings().slurm_user)
    return false;
  if (!access->groups.empty() &&
      (job.user == nullptr || !passes(access->groups, {}, job.user->groups)))
    return false;
  if (!job.submit_host.empty() && !passes(access->submit_hosts, {}, {job.submit_host}))
    return false;
  Names accounts = job.parent_accounts;
  accounts.push_back(job.account);
  if (!job.account.empty() && !passes(access->accounts, access->denied_accounts, accounts))
    return false;
  if (qos.empty()) return is_listed || access->allowed_qos.empty();
  return std::ranges::any_of(split_list(lower(qos)), [&](const std::string& name) {
    return passes(access->allowed_qos, access->denied_qos, {name});
  });
}

}  // namespace steward
