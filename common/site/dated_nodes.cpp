#include "site/dated_nodes.hpp"

namespace steward {
namespace {

/// Nothing if the partition has them already.
std::optional<NodeSet> due_nodes(const Site& site, const Partition& partition) {
  const ManagedPartition* managed = site.managed_named(partition.name);
  const bool is_ours = managed != nullptr && !managed->is_adopted && !partition.is_retired;
  const NodeSet changing = is_ours ? managed->dated | partition.added_nodes : partition.added_nodes;
  if (changing.empty()) return std::nullopt;
  NodeSet nodes = partition.nodes - changing;
  if (is_ours) nodes |= managed->wanted.nodes & changing;
  return nodes == partition.nodes ? std::nullopt : std::optional(std::move(nodes));
}

}  // namespace

void give_dated_nodes(Site& site) {
  const std::shared_ptr<const Cluster> before = site.cluster;
  const std::vector<Partition>& old = before->partitions();
  std::vector<Partition> partitions;
  for (std::size_t i = 0; i < old.size(); ++i) {
    std::optional<NodeSet> nodes = due_nodes(site, old[i]);
    if (!nodes) continue;
    if (partitions.empty()) partitions = old;
    partitions[i].added_nodes = *nodes - (old[i].nodes - old[i].added_nodes);
    partitions[i].nodes = std::move(*nodes);
  }
  if (partitions.empty()) return;
  site.cluster = std::make_shared<Cluster>(before->shared_nodes(), std::move(partitions),
                                           before->has_dynamic_nodes(), before->settings());
  const auto follow = [&](const Partition*& partition) {
    if (partition != nullptr) partition = &site.cluster->partitions()[partition - old.data()];
  };
  for (Owner& owner : site.owners) follow(owner.adopted);
  for (ManagedPartition& managed : site.managed) follow(managed.actual);
  std::ranges::for_each(site.pools, follow);
  follow(site.site_default);
}

bool may_stay(const Site& site, const Arrival& arrival, const Job& job, std::string_view partition,
              Minutes length) {
  // Steward changes no partition of the site's own.
  const ManagedPartition* managed = site.managed_named(partition);
  if (managed == nullptr) return true;
  const Owner& host = site.owners[arrival.owner];
  if (managed->job_class != nullptr && host.entry->lends_to(*managed->job_class)) return true;
  const JobClass* guests = site.policy->guest_class(*host.entry);
  if (guests != nullptr && length <= guests->max_time) return true;
  const Dates then{arrival.since, arrival.since + 1};
  return std::ranges::any_of(site.memberships(job, then), [&](const Membership& member) {
    std::optional up = member.owner;
    while (up && *up != arrival.owner) up = site.policy->owners[*up].parent;
    return up && length <= (member.owner == arrival.owner ? host.max_time
                                                          : site.policy->affiliate_limit());
  });
}

std::vector<const Arrival*> arrivals_in_the_way(const Site& site, const Job& job,
                                                const Partition& partition, Minutes length,
                                                UnixTime now) {
  if (length == kUnlimited) length = partition.max_time;
  const UnixTime end = now + std::chrono::seconds(length).count();
  std::vector<const Arrival*> found;
  for (const Arrival& arrival : site.arrivals) {
    if (arrival.since >= end || arrival.since > now + site.policy->notice.count()) break;
    if (arrival.nodes.intersects(partition.nodes) &&
        !may_stay(site, arrival, job, partition.name, length))
      found.push_back(&arrival);
  }
  return found;
}

}  // namespace steward
