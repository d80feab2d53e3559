#pragma once

// What a job asks for, and what follows from that for each of its nodes.

#include "model/cluster.hpp"

namespace steward {

/// The resources that a job asks for. Zero stands for "not given".
struct ResourceRequest {
  std::uint64_t min_nodes = 0;
  std::uint64_t max_nodes = 0;
  std::uint64_t tasks = 0;
  std::uint64_t tasks_per_node = 0;
  std::uint64_t cpus_per_task = 0;
  std::uint64_t cpus_per_node = 0;
  std::uint64_t cpus_per_gpu = 0;
  std::uint64_t sockets_per_node = 0;
  std::uint64_t gpus = 0;
  std::uint64_t gpus_per_node = 0;
  std::uint64_t gpus_per_socket = 0;
  std::uint64_t gpus_per_task = 0;
  Mebibytes memory_per_node = 0;
  Mebibytes memory_per_cpu = 0;
  Mebibytes memory_per_gpu = 0;
  bool all_memory = false;  ///< `--mem=0`
  bool exclusive = false;
  bool overcommit = false;
  friend bool operator==(const ResourceRequest&, const ResourceRequest&) = default;
};

/// The least that the job needs of its fullest node, however Slurm spreads it.
struct NodeNeed {
  std::uint64_t cpus = 1;
  std::uint64_t gpus = 0;
  Mebibytes memory = 0;
  Mebibytes memory_per_cpu = 0;
  bool all_memory = false;
  bool all_cpus = false;
};

NodeNeed need_per_node(const ResourceRequest& resources, const MemoryDefaults& defaults);
/// The least that the job needs of each node.
NodeNeed need_of_every_node(ResourceRequest resources, const MemoryDefaults& defaults);
std::uint64_t total_cpus(const ResourceRequest& resources);
std::string describe(const NodeNeed& need);

}  // namespace steward
