#include "report/era.hpp"

namespace steward {
namespace {

void restore(const RecordedCluster::SitePartition& recorded, const PastNodes& nodes,
             Partition& partition) {
  PartitionAccess gates;
  for (const Setting& gate : recorded.gates)
    std::ignore = narrow(gates, access_from(gate).value_or(PartitionAccess()), false);
  static_cast<PartitionAccess&>(partition) = std::move(gates);
  partition.nodes = nodes.named(recorded.nodes);
  partition.is_retired = false;
}

std::shared_ptr<const Cluster> cluster_of(const RecordedCluster& recorded, const Cluster& today,
                                          const PastNodes& nodes) {
  std::vector<Partition> partitions = today.partitions();
  for (const auto& known : recorded.partitions) {
    if (today.find_partition(known.first) == nullptr) partitions.emplace_back().name = known.first;
  }
  for (Partition& partition : partitions) {
    if (const auto* known = lookup(recorded.partitions, partition.name))
      restore(*known, nodes, partition);
    if (!recorded.default_partition.empty())
      partition.is_default = partition.name == recorded.default_partition;
    measure(partition, *nodes.table());
  }
  return std::make_shared<const Cluster>(nodes.table(), std::move(partitions),
                                         today.has_dynamic_nodes(), today.settings());
}

/// A filter may match other nodes today. The record holds unless one of the owner's dates lies
/// between it and `time`.
void pin_matches(OwnerEntry& owner, const HistoryRecord& record, UnixTime time) {
  const std::string* had = lookup(record.owners, owner.name);
  const auto is_unchanged = [&](const Purchase& purchase) {
    return purchase.dates.contain(time) == purchase.dates.contain(record.since);
  };
  if (had == nullptr || !std::ranges::all_of(owner.purchases, is_unchanged)) return;
  for (Purchase& purchase : owner.purchases) {
    if (!purchase.nodes.filter.empty() && purchase.dates.contain(time))
      purchase.nodes = {purchase.nodes.place, *had, ""};
  }
}

}  // namespace

std::shared_ptr<const Site> bind_past(const Chapter& chapter, const Policy& policy, Roster roster,
                                      const Cluster& today, const PastNodes& nodes, UnixTime time) {
  const HistoryRecord none;
  const HistoryRecord& record = chapter.record ? *chapter.record : none;
  auto then = std::make_shared<Policy>(policy);
  for (OwnerEntry& owner : then->owners) pin_matches(owner, record, time);
  if (!record.cluster.pools.empty()) then->pools = record.cluster.pools;
  if (chapter.record) roster.amounts = record.adopted;
  return bind_moment(std::move(then), cluster_of(record.cluster, today, nodes), roster, time,
                     Audits::kEnforced);
}

UnixTime next_date(const Policy& policy, UnixTime time) {
  UnixTime next = kNever;
  for (const std::vector<UnixTime>* dates : {&policy.starts, &policy.ends}) {
    const auto date = std::ranges::upper_bound(*dates, time);
    if (date != dates->end()) next = std::min(next, *date);
  }
  return next;
}

NodeSize::NodeSize(Tres size) : all(std::move(size)) {
  gpu_types_in(all).for_each([&](Resource type, std::uint64_t count) {
    gpu_types.emplace_back(lower(type.name()), count);
  });
}

Era::Era(TimeSpan span, std::shared_ptr<const Site> site, const Chapter& chapter,
         const PastNodes& nodes, const Records& records, UserSource users)
    : span(span),
      site(std::move(site)),
      attribution(*this->site, records, std::move(users)),
      size_by_node_(nodes.table()->index_limit()) {
  const NodeTable& table = *nodes.table();
  std::map<std::pair<const NodeKind*, double>, std::uint32_t> known;
  table.all().for_each([&](NodeIndex node) {
    const auto [kind, is_new] =
        known.try_emplace({&table.kind_of(node), table.column(kMemory)[node]}, sizes_.size());
    if (is_new) sizes_.emplace_back(size_of_node(table, node));
    size_by_node_[node] = kind->second;
  });
  if (!chapter.record) return;
  for (const auto& [hostlist, size] : chapter.record->cluster.sizes) {
    nodes.named(hostlist).for_each([&](NodeIndex node) { size_by_node_[node] = sizes_.size(); });
    sizes_.emplace_back(size);
  }
}

std::string_view Era::pool_of(NodeIndex node) const {
  for (const Partition* pool : site->pools) {
    if (pool->nodes.contains(node)) return pool->name;
  }
  if (!site->pools.empty())
    return site->bought.contains(node) ? std::string_view(site->pools[0]->name) : kNoPool;
  const Partition* usual = site->site_default;
  return usual != nullptr && usual->nodes.contains(node) ? std::string_view(usual->name) : kNoPool;
}

}  // namespace steward
