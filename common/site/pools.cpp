#include "site/pools.hpp"

namespace steward {
namespace {

/// Where the policy sets terms for owned nodes, a default partition over them would void those
/// terms. One that merely overlaps the site's other partitions is as the site has meant it.
bool serves_as_pool(const Site& site, const Partition& partition) {
  const ManagedPartition* managed = site.managed_named(partition.name);
  if (site.owners.empty() || (managed != nullptr && managed->is_owners())) return false;
  return (managed == nullptr && !partition.nodes.intersects(site.bought)) ||
         (site.policy->classes.empty() && std::ranges::all_of(site.owners, [&](const Owner& owner) {
            return owner.adopted != nullptr || !owner.bought.intersects(partition.nodes);
          }));
}

std::optional<std::string> objection_to_pool(const Site& site, const std::string& name) {
  const Partition* partition = site.cluster->find_partition(name);
  const ManagedPartition* managed = site.managed_named(name);
  if (managed != nullptr && managed->is_owners())
    return text("partition {} is owner {}'s, and so no pool", name,
                site.owners[managed->owner].entry->name);
  if (partition != nullptr && site.is_sites_own(*partition)) return std::nullopt;
  if (partition != nullptr || managed != nullptr || name == kSharedPartition ||
      name == kSparePartition)
    return text("partition {} is generated, and a pool is one of the site's own", name);
  Names known;
  for (const Partition& other : site.cluster->partitions()) known.push_back(other.name);
  return text("there is no partition {}{}", printable(name), suggestion(name, known));
}

}  // namespace

void find_pools(Site& site) {
  const Partition* fallback = site.cluster->default_partition();
  if (fallback != nullptr && site.is_sites_own(*fallback)) site.site_default = fallback;
  if (!site.policy->pools) {
    if (site.site_default != nullptr && serves_as_pool(site, *site.site_default))
      site.pools = {fallback};
    return;
  }
  for (const std::string& name : *site.policy->pools) {
    if (const auto objection = objection_to_pool(site, name)) {
      site.findings.errors.push_back(text("{}: {}", site.policy->pools_place, *objection));
    } else {
      site.pools.push_back(site.cluster->find_partition(name));
    }
  }
}

}  // namespace steward
