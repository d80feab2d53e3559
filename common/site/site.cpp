#include "site/site.hpp"

#include <algorithm>

namespace steward {

void Findings::add(const Findings& more) {
  errors.insert(errors.end(), more.errors.begin(), more.errors.end());
  warnings.insert(warnings.end(), more.warnings.begin(), more.warnings.end());
  notes.insert(notes.end(), more.notes.begin(), more.notes.end());
}

Site::Site(std::shared_ptr<const Policy> policy, std::shared_ptr<const Cluster> cluster)
    : policy(std::move(policy)),
      cluster(std::move(cluster)),
      catalog(this->cluster->shared_nodes()) {}

const ManagedPartition* Site::managed_named(std::string_view name) const {
  const std::size_t* index = lookup(managed_by_name, name);
  return index == nullptr ? nullptr : &managed[*index];
}

const ManagedPartition* Site::partition_of(const JobClass& job_class) const {
  return job_class.preempt ? managed_named(job_class.partition_name()) : nullptr;
}

bool Site::is_sites_own(const Partition& partition) const {
  const ManagedPartition* known = managed_named(partition.name);
  if (partition.is_retired) return false;
  return known == nullptr ? partition.name != kSharedPartition && partition.name != kSparePartition
                          : known->is_adopted;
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
