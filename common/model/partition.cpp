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
  double cpus = 0;
  double memory = 0;
  partition.first_cpus = partition.first_memory = 0;
  (partition.nodes & nodes.all()).for_each([&](NodeIndex node) {
    if (partition.first_cpus == 0) {
      partition.first_cpus = static_cast<std::uint64_t>(nodes.column(kCpus)[node]);
      partition.first_memory = static_cast<Mebibytes>(nodes.column(kMemory)[node]);
    }
    cpus = std::max(cpus, nodes.column(kCpus)[node]);
    memory = std::max(memory, nodes.column(kMemory)[node]);
  });
  partition.most_cpus = static_cast<std::uint64_t>(cpus);
  partition.most_memory = static_cast<Mebibytes>(memory);
}

}  // namespace steward
