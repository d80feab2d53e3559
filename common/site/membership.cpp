// Which owners a job belongs to.

#include "site/site.hpp"

namespace steward {
namespace {

// Where a list of groups or accounts has vouched for the job, what is not known of it, such as a
// past job's submit host, does not count against it.
bool is_admitted(const Site& site, const Job& job, const PartitionAccess& access, bool is_listed,
                 std::string_view qos) {
  if (!is_listed && access.needs_reservation && job.reservation_name.empty()) return false;
  if (access.is_root_only && job.uid != 0U && job.uid != site.cluster->settings().slurm_user)
    return false;
  if (!access.admits_groups_of(job.principal()) || !access.admits_host(job.submit_host))
    return false;
  if (!job.account.empty() && !access.admits_account_of(job.principal())) return false;
  if (qos.empty()) return is_listed || access.allowed_qos.empty();
  return std::ranges::any_of(split_list(lower(qos)),
                             [&](const std::string& name) { return access.admits_qos(name); });
}

}  // namespace

std::vector<Membership> Site::candidates(const Principal& principal,
                                         std::optional<Dates> during) const {
  std::vector<Membership> found;
  for (const MemberKind kind : kMemberKinds)
    members.for_each(principal, kind, [&](OwnerIndex owner) { found.push_back({owner, kind}); });
  for (const OwnerIndex owner : unlisted_owners) found.push_back({owner, kByGroup});
  std::erase_if(found, [&](const Membership& m) {
    return (owners[m.owner].entry->dates & during.value_or(Dates{time, time + 1})).empty();
  });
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

std::vector<Membership> Site::memberships(const Job& job, std::optional<Dates> during) const {
  std::vector<Membership> found = candidates(job.principal(), during);
  std::erase_if(found, [&](const Membership& candidate) {
    return !passes_gates(job, candidate, job.qos.empty() ? job.default_qos : job.qos);
  });
  return found;
}

bool Site::passes_gates(const Job& job, Membership candidate, std::string_view qos) const {
  const Owner& owner = owners[candidate.owner];
  const Names& own_qos = owner.entry->members.qos;
  if (!own_qos.empty() && !is_member({.qos = qos}, kWithQos, own_qos)) return false;
  if (owner.adopted == nullptr) return true;
  const auto passes = [&](const PartitionAccess* access) {
    return access != nullptr && is_admitted(*this, job, *access, !owner.members.everyone, qos);
  };
  return passes(lookup(owner.access, candidate.kind)) ||
         std::ranges::any_of(owner.further,
                             [&](auto index) { return passes(&managed[index].wanted); });
}

}  // namespace steward
