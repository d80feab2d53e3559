#include "site/guest_layout.hpp"

#include <set>

#include "site/layout.hpp"
#include "site/pools.hpp"
#include "site/tiers.hpp"

namespace steward {
namespace {

using Role = ManagedPartition::Role;
using Preemption = ClusterSettings::Preemption;

/// Each is one more partition in the list of every job of the class.
constexpr std::size_t kMostGraces = 8;

void require_preemption(Site& site, const JobClass& job_class, const Partition* actual) {
  const auto error = [&](const std::string& what) {
    site.findings.errors.push_back(text("{}: {}", job_class.place, what));
  };
  const bool is_adopted = !job_class.partition.empty();
  const Preemption preemption = site.cluster->settings().preemption;
  if (is_adopted && actual == nullptr)
    error(text("there is no partition {} to adopt", printable(job_class.partition)));
  if (preemption == Preemption::kNone)
    error("preempt needs PreemptType=preempt/partition_prio or preempt/qos in slurm.conf");
  if (preemption != Preemption::kByQos) return;
  if (job_class.is_automatic) {
    error("under preempt/qos a job is preemptible everywhere or nowhere, so no class is automatic");
  } else if (job_class.qos.empty() && !is_adopted) {
    error("under preempt/qos, a class with preempt needs a qos");
  }
}

void add_preemptible(Site& site, const JobClass& job_class) {
  ManagedPartition managed;
  managed.role = Role::kPreemptible;
  managed.job_class = &job_class;
  managed.is_adopted = !job_class.partition.empty();
  managed.wanted.name = job_class.partition_name();
  managed.wanted.max_time = job_class.max_time;
  const Partition* actual = site.cluster->find_partition(managed.wanted.name);
  require_preemption(site, job_class, actual);
  if (managed.is_adopted && actual != nullptr) managed.wanted.access() = actual->access();
  if (site.cluster->settings().preemption == Preemption::kByQos) {
    // With another QOS, a job there would be safe.
    if (!managed.is_adopted) managed.wanted.allowed_qos = {job_class.qos};
  } else {
    managed.wanted.preempt_mode = job_class.preempt.value_or(PreemptMode::kOff);
    managed.wanted.grace = job_class.grace.value_or(std::chrono::seconds(0));
  }
  add_partition(site, managed);

  std::map<std::chrono::seconds, std::string> others;
  for (const OwnerEntry& owner : site.policy->owners) {
    if (owner.grace && owner.lends_to(job_class))
      others[*owner.grace] = owner.partition_for(job_class);
  }
  if (others.size() > kMostGraces) {
    return site.findings.errors.push_back(
        text("{}: the owners who lend to it have at most {} different graces", job_class.place,
             kMostGraces));
  }
  managed.is_adopted = false;
  for (const auto& [grace, name] : others) {
    managed.wanted.name = name;
    managed.wanted.grace = grace;
    if (name != job_class.partition_name()) add_partition(site, managed);
  }
}

void add_shared(Site& site) {
  const Policy& policy = *site.policy;
  const bool needs_default = site.site_default == nullptr;
  const auto limit = policy.guest_limit();
  if (!limit) {
    // Slurm wants a default for jobs that reach it unrouted; its AllowGroups still holds.
    auto* const first =
        std::find_if(site.managed.begin(), site.managed.end(),
                     [](const ManagedPartition& m) { return !m.is_adopted && m.is_owners(); });
    if (first != site.managed.end()) first->wanted.is_default = needs_default;
    return;
  }
  std::set<const JobClass*> longest;
  for (const OwnerEntry& owner : policy.owners) {
    if (owner.lend_to) longest.insert(policy.guest_class(owner));
  }
  for (const JobClass& job_class : policy.classes) {
    const bool is_usual = job_class.max_time == *limit;
    if (!is_usual && !longest.contains(&job_class)) continue;
    ManagedPartition managed;
    managed.role = Role::kShared;
    managed.wanted.name = text("{}{}", kSharedPartition, is_usual ? "" : '-' + job_class.name);
    managed.wanted.max_time = job_class.max_time;
    managed.wanted.is_default = is_usual && needs_default;
    add_partition(site, std::move(managed));
  }
}

/// Steward edits no partition of the site's, so the first pool gets a twin.
void add_spare(Site& site) {
  if (site.pools.empty()) return;
  NodeSet nodes = site.dated;
  for (const Partition* pool : site.pools) nodes -= pool->nodes;
  if (nodes.empty()) return;
  const Partition& pool = *site.pools.front();
  ManagedPartition managed;
  managed.role = Role::kSpare;
  while (!site.owners[managed.owner].bought.intersects(nodes)) ++managed.owner;
  managed.wanted.name = kSparePartition;
  managed.wanted.access() = own_gates(pool, site.cluster->settings());
  managed.wanted.max_time = pool.max_time;
  managed.wanted.default_time = pool.default_time;
  managed.wanted.tier = pool.tier;
  managed.wanted.preempt_mode = pool.preempt_mode;
  managed.wanted.grace = pool.grace;
  managed.absent = nodes & site.owned;
  managed.wanted.nodes = std::move(nodes);
  managed.can_be_preempted = can_be_preempted(*site.cluster, pool);
  add_partition(site, std::move(managed));
}

/// A site with open partitions of its own has decided there what its other nodes are for.
bool unowned_are_free(const Site& site) {
  return std::ranges::none_of(site.cluster->partitions(), [&](const Partition& p) {
    return site.is_sites_own(p) &&
           (site.managed_named(p.name) != nullptr || (p.groups.empty() && p.accounts.empty()));
  });
}

bool admits_guests(const Site& site, const Partition& partition, const PartitionAccess& guests) {
  return admits_all_of(own_gates(partition, site.cluster->settings()), guests);
}

NodeSet kept_from(const Site& site, const PartitionAccess& guests) {
  NodeSet closed;
  NodeSet open;
  for (const Partition& partition : site.cluster->partitions()) {
    if (site.is_sites_own(partition))
      (admits_guests(site, partition, guests) ? open : closed) |= partition.nodes;
  }
  return closed - open;
}

/// Of the nodes without an owner, guests get none that the site's own partitions keep from someone
/// whom they admit.
void add_unowned_nodes(const Site& site, ManagedPartition& managed, NodeSet& present) {
  std::vector<const Partition*> pools = site.pools;
  if (!site.chooses_partitions() && site.site_default != nullptr) pools = {site.site_default};
  NodeSet unowned = unowned_are_free(site) ? site.nodes().all() : NodeSet();
  for (const Partition* pool : pools) {
    if (managed.job_class != nullptr) unowned |= pool->nodes;
  }
  unowned -= site.bought;
  if (!unowned.empty()) managed.withheld = unowned & kept_from(site, managed.wanted);
  unowned -= managed.withheld;
  managed.wanted.nodes |= unowned;
  present |= unowned;
  // Outside their dates, nodes serve as the first pool's do. Without a pool, they are the guests'.
  if (pools.empty() ||
      (managed.job_class != nullptr && admits_guests(site, *pools.front(), managed.wanted))) {
    managed.wanted.nodes |= site.dated;
    present |= site.dated - site.owned;
  }
}

void give_nodes(const Site& site, ManagedPartition& managed) {
  NodeSet present;
  for (const Owner& owner : site.owners) {
    if (!lends_in(site, owner, managed)) continue;
    managed.wanted.nodes |= owner.bought;
    present |= owner.nodes;
  }
  if (managed.is_adopted) {
    // It is to lose only the nodes whose owners have other terms.
    const NodeSet has = managed.actual == nullptr ? NodeSet() : managed.actual->nodes;
    managed.wanted.nodes = has;
    present |= has - site.owned;
  } else if (managed.job_class == nullptr ||
             managed.wanted.name == managed.job_class->partition_name()) {
    add_unowned_nodes(site, managed, present);
  }
  managed.wanted.nodes &= present | site.dated;
  managed.absent = managed.wanted.nodes - present;
}

}  // namespace

bool lends_in(const Site& site, const Owner& owner, const ManagedPartition& managed) {
  const OwnerEntry& entry = *owner.entry;
  if (managed.job_class != nullptr)
    return entry.lends_to(*managed.job_class) &&
           entry.partition_for(*managed.job_class) == managed.wanted.name;
  const JobClass* longest = site.policy->guest_class(entry);
  return managed.role == Role::kShared && longest != nullptr &&
         longest->max_time >= managed.wanted.max_time;
}

void add_guests_partitions(Site& site) {
  for (const JobClass& job_class : site.policy->preempt_classes) add_preemptible(site, job_class);
  find_pools(site);
  add_spare(site);
  if (!site.owners.empty()) add_shared(site);
  for (const ManagedPartition& managed : site.managed) {
    if (managed.role == Role::kShared) site.guests.push_back(site.shared = &managed);
    if (managed.role == Role::kSpare) site.spare = &managed;
    if (managed.role == Role::kPreemptible) site.preemptible.push_back(&managed);
  }
}

void give_guests_nodes(Site& site) {
  for (ManagedPartition& managed : site.managed) {
    if (managed.role == Role::kShared || managed.role == Role::kPreemptible)
      give_nodes(site, managed);
  }
}

}  // namespace steward
