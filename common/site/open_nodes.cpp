#include "site/open_nodes.hpp"
#include "site/guest_layout.hpp"
#include "site/layout.hpp"

namespace steward {

std::vector<const Partition*> followed_by(const Site& site, const ManagedPartition& managed) {
  std::vector<const Partition*> followed;
  if (managed.role == ManagedPartition::Role::kSpare ||
      (managed.is_owners() && !managed.dated.empty() && managed.reach() == managed.dated))
    return followed;
  const NodeSet lasting = managed.wanted.nodes - managed.dated;
  const auto follow = [&](const Partition* partition) {
    if (partition != nullptr && !partition->open_terms.empty() &&
        lasting.includes(partition->nodes))
      followed.push_back(partition);
  };
  const auto follow_owner = [&](const Owner& owner) {
    if (!owner.entry->purchases.empty() || owner.entry->dates.are_given()) return;
    for (const std::string& name : owner.entry->partitions)
      follow(site.cluster->find_partition(name));
  };
  if (managed.is_owners()) {
    const bool spans = managed.role == ManagedPartition::Role::kSpan;
    for (std::optional up = managed.owner; up;
         up = spans ? site.owners[*up].entry->parent : std::nullopt)
      follow_owner(site.owners[*up]);
    return followed;
  }
  for (const Owner& owner : site.owners) {
    if (lends_in(site, owner, managed)) follow_owner(owner);
  }
  if (managed.job_class == nullptr || managed.wanted.name != managed.job_class->partition_name())
    return followed;
  // A pool's nodes are withheld from those whom it does not admit.
  for (const Partition* pool :
       site.chooses_partitions() ? site.pools : std::vector{site.site_default}) {
    if (pool != nullptr &&
        admits_all_of(own_gates(*pool, site.cluster->settings()), managed.wanted))
      follow(pool);
  }
  return followed;
}

std::string nodes_setting(const Site& site, const ManagedPartition& managed) {
  NodeSet listed = managed.wanted.nodes - managed.dated;
  Names terms;
  for (const Partition* partition : followed_by(site, managed)) {
    listed -= partition->nodes - partition->listed_nodes;
    for (const std::string& term : partition->open_terms) add_once(terms, term);
  }
  if (has(terms, "ALL")) return "ALL";
  if (!listed.empty()) terms.insert(terms.begin(), site.nodes().hostlist(listed));
  return join(terms);
}

Names unfollowed_owners(const Site& site) {
  Names lines;
  for (const Owner& owner : site.owners) {
    if (site.cluster->has_dynamic_nodes() && !owner.entry->purchases.empty() &&
        owner.bought.empty())
      lines.push_back(text(
          "{}: slurm.conf has none of these nodes, and those that register later join no generated "
          "partition; give the owner a partition over a NodeSet, and adopt it",
          owner.entry->purchases.front().nodes.place));
  }
  return lines;
}

}  // namespace steward
