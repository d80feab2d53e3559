// Which owners a job belongs to.

#include "site/site.hpp"

namespace steward {

std::vector<Membership> Site::candidates(const Principal& principal) const {
  std::vector<Membership> found;
  for (const MemberKind kind : {kByGroup, kByAccount})
    members.for_each(principal, kind, [&](OwnerIndex owner) { found.push_back({owner, kind}); });
  for (const OwnerIndex owner : unlisted_owners) found.push_back({owner, kByGroup});
  if (found.size() <= 1) return found;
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
  std::vector<Membership> found = candidates(job.principal());
  std::erase_if(found, [&](const Membership& candidate) {
    return !passes_gates(job, candidate, job.qos.empty() ? job.default_qos : job.qos);
  });
  return found;
}

// Where a list of groups or accounts has vouched for the job, what is not known of it, such as a
// past job's submit host, does not count against it.
bool Site::passes_gates(const Job& job, Membership candidate, std::string_view qos) const {
  const Owner& owner = owners[candidate.owner];
  if (owner.adopted == nullptr) return true;
  const std::optional<PartitionAccess>& access = owner.access[candidate.kind];
  if (!access) return false;
  const bool is_listed = !owner.members.everyone;
  if (!is_listed && access->needs_reservation && job.reservation_name.empty()) return false;
  if (access->is_root_only && job.uid != 0U && job.uid != cluster->settings().slurm_user)
    return false;
  if (!access->admits_groups_of(job.principal()) || !access->admits_host(job.submit_host))
    return false;
  if (!job.account.empty() && !access->admits_account_of(job.principal())) return false;
  if (qos.empty()) return is_listed || access->allowed_qos.empty();
  return std::ranges::any_of(split_list(lower(qos)),
                             [&](const std::string& name) { return access->admits_qos(name); });
}

}  // namespace steward
