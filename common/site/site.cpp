#include "site/site.hpp"

#include <algorithm>

namespace steward {

void Findings::add(const Findings& more) {
  errors.insert(errors.end(), more.errors.begin(), more.errors.end());
  warnings.insert(warnings.end(), more.warnings.begin(), more.warnings.end());
}

Site::Site(std::shared_ptr<const Policy> policy, std::shared_ptr<const Cluster> cluster)
    : policy(std::move(policy)),
      cluster(std::move(cluster)),
      catalog(this->cluster->shared_nodes()) {}

const ManagedPartition* Site::managed_named(std::string_view name) const {
  const std::size_t* index = lookup(managed_by_name, name);
  return index == nullptr ? nullptr : &managed[*index];
}

std::vector<Membership> Site::memberships(const Identity* user, std::string_view account,
                                          const Names& parent_accounts) const {
  std::vector<Membership> found;
  const auto add = [&](const std::vector<OwnerIndex>* indexes, MemberKind kind) {
    if (indexes == nullptr) return;
    for (const OwnerIndex owner : *indexes) found.push_back({owner, kind});
  };
  if (user != nullptr) {
    for (const std::string& group : user->groups) add(lookup(owners_by[kByGroup], group), kByGroup);
  }
  if (!account.empty()) add(lookup(owners_by[kByAccount], account), kByAccount);
  for (const std::string& parent : parent_accounts)
    add(lookup(owners_by[kByAccount], parent), kByAccount);
  add(&public_owners, kByGroup);
  // Nodes that are everyone's come after the user's own.
  const auto rank = [&](const Membership& m) {
    return std::tuple(owners[m.owner].members.everyone, ~owners[m.owner].depth, m.owner, m.kind);
  };
  std::sort(found.begin(), found.end(),
            [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  found.erase(std::unique(found.begin(), found.end(),
                          [](const auto& a, const auto& b) { return a.owner == b.owner; }),
              found.end());
  return found;
}

const ManagedPartition* Site::partition_of(const JobClass& job_class) const {
  return job_class.preempt
             ? managed_named(job_class.partition.empty() ? job_class.name : job_class.partition)
             : nullptr;
}

bool Site::is_sites_own(const Partition& partition) const {
  const ManagedPartition* known = managed_named(partition.name);
  return known == nullptr ? partition.name != kSharedPartition : known->is_adopted;
}

NodeSet Site::affiliated_nodes(const std::vector<Membership>& memberships) const {
  NodeSet nodes;
  for (const Membership& membership : memberships) {
    for (std::optional owner = membership.owner; owner; owner = owners[*owner].entry->parent) {
      nodes |= owners[*owner].nodes;
    }
  }
  return nodes;
}

}  // namespace steward
