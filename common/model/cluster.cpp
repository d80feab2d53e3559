#include "model/cluster.hpp"

namespace steward {

Cluster::Cluster(std::shared_ptr<const NodeTable> nodes, std::vector<Partition> partitions,
                 bool has_dynamic_nodes, const ClusterSettings& settings)
    : nodes_(std::move(nodes)),
      partitions_(std::move(partitions)),
      has_dynamic_nodes_(has_dynamic_nodes),
      settings_(settings) {
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    measure(partitions_[i], *nodes_);
    indexes_[partitions_[i].name] = i;
    if (partitions_[i].is_default) default_ = i;
  }
}

const Partition* Cluster::find_partition(std::string_view name) const {
  const std::size_t* index = lookup(indexes_, name);
  return index == nullptr ? nullptr : &partitions_[*index];
}

const Partition* Cluster::default_partition() const {
  return default_ ? &partitions_[*default_] : nullptr;
}

}  // namespace steward
