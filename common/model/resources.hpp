#pragma once

// What a job asks for, and what follows from that for each of its nodes.

#include "model/partition.hpp"

namespace steward {

/// A count of one GRES, such as `gpu:a100` or `shard`.
struct Equipment {
  std::string name;
  std::uint64_t count = 0;
  friend bool operator==(const Equipment&, const Equipment&) = default;
};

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
  std::uint64_t cpus = 0;  ///< In all, as `NumCPUs` and the REST API give it.
  std::uint64_t tasks_per_gpu = 0;
  std::uint64_t cores_per_socket = 0;
  std::uint64_t threads_per_core = 0;
  Mebibytes tmp_disk = 0;
  std::vector<Equipment> gres_per_node = {};  ///< Every GRES that it names, GPUs with a type too.
  std::vector<Equipment> gres_per_job = {};
  std::vector<Equipment> gres_per_task = {};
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

inline bool takes_whole_nodes(const ResourceRequest& resources, const Partition& partition) {
  return resources.exclusive || partition.is_exclusive;
}

NodeNeed need_per_node(const ResourceRequest& resources, const MemoryDefaults& defaults);
/// The least that the job needs of each node.
NodeNeed need_of_every_node(ResourceRequest resources, const MemoryDefaults& defaults);
std::uint64_t total_cpus(const ResourceRequest& resources);
std::uint64_t total_gpus(const ResourceRequest& resources);
std::string describe(const NodeNeed& need);

}  // namespace steward
