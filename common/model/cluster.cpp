#include "model/cluster.hpp"

namespace steward {

Cluster::Cluster(std::shared_ptr<const NodeTable> nodes, std::vector<Partition> partitions,
                 bool has_dynamic_nodes, const ClusterSettings& settings)
    : nodes_(std::move(nodes)),
      partitions_(std::make_shared<Partitions>(Partitions{std::move(partitions), {}})),
      has_dynamic_nodes_(has_dynamic_nodes),
      settings_(settings) {
  for (std::size_t i = 0; i < partitions_->all.size(); ++i) {
    measure(partitions_->all[i], *nodes_);
    partitions_->indexes[partitions_->all[i].name] = i;
    if (partitions_->all[i].is_default) default_ = i;
  }
}

std::shared_ptr<const Cluster> Cluster::with_weights(Column weights) const {
  auto cluster = std::make_shared<Cluster>(*this);
  cluster->nodes_ = nodes_->with_weights(std::move(weights));
  return cluster;
}

const Partition* Cluster::find_partition(std::string_view name) const {
  const std::size_t* index = lookup(partitions_->indexes, name);
  return index == nullptr ? nullptr : &partitions_->all[*index];
}

const Partition* Cluster::after_alternates(const Partition* partition) const {
  for (std::size_t hops = 0; !partition->takes_jobs && hops < partitions().size(); ++hops) {
    const Partition* next = find_partition(partition->alternate);
    if (next == nullptr) break;
    partition = next;
  }
  return partition;
}

const Partition* Cluster::default_partition() const {
  return default_ ? &partitions_->all[*default_] : nullptr;
}

}  // namespace steward
