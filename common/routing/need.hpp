#pragma once

#include "site/site.hpp"

namespace steward {

/// The resources that a job asks for. Zero stands for "not given".
struct Ask {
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
  friend bool operator==(const Ask&, const Ask&) = default;
};

/// The least that the job needs of its fullest node, however Slurm spreads it.
struct Need {
  std::uint64_t cpus = 1;
  std::uint64_t gpus = 0;
  Mebibytes memory = 0;
  Mebibytes memory_per_cpu = 0;
  bool all_memory = false;
  bool all_cpus = false;
};

Need need_per_node(const Ask& ask, const MemoryDefaults& defaults);
/// The least that the job needs of each node.
Need need_of_every_node(Ask ask, const MemoryDefaults& defaults);
std::uint64_t total_cpus(const Ask& ask);
std::string describe(const Need& need);

/// The nodes of flavors whose `only_for` the job does not pass.
NodeSet off_limits(const Site& site, const Need& need);

}  // namespace steward
