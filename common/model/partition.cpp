#include "model/partition.hpp"

namespace steward {

std::string_view name_of(PreemptMode mode) {
  return std::array{"OFF", "CANCEL", "REQUEUE", "SUSPEND"}.at(static_cast<std::size_t>(mode));
}

std::string_view setting_name(std::string_view key) {
  const bool is_paired = key.ends_with("MemPerCPU") || key.ends_with("MemPerNode");
  return is_paired ? key.substr(0, std::string_view("DefMemPer").size()) : key;
}

void measure(Partition& partition, const NodeTable& nodes) {
  partition.node_count = partition.nodes.size();
  partition.cpu_count = static_cast<std::uint64_t>(nodes.total(kCpus, partition.nodes));
  partition.kinds = nodes.kinds_of(partition.nodes);
}

}  // namespace steward
