#pragma once

// What a job asks for, in the terms of its options. footprint.hpp says what it gets for that.

#include "base/units.hpp"
#include "model/gres.hpp"
#include "model/job_table.hpp"

namespace steward {

/// A partition's DefMemPerNode or DefMemPerCPU. With neither, a job takes all the memory of its
/// nodes.
struct DefaultMemory {
  Mebibytes per_node = 0;
  Mebibytes per_cpu = 0;

  friend bool operator==(const DefaultMemory&, const DefaultMemory&) = default;
};

/// Zero stands for "not given".
struct ResourceRequest {
#define STEWARD_COUNT(id, name, traits, member, slurm) std::uint64_t member = 0;
#define STEWARD_SHAPE(member, slurm) std::uint64_t member = 0;
  STEWARD_JOB_FIELDS(STEWARD_SKIP, STEWARD_COUNT, STEWARD_SKIP, STEWARD_SHAPE)
#undef STEWARD_COUNT
#undef STEWARD_SHAPE
  // The GRES.
  Tres per_job = {};
  Tres per_node = {};
  Tres per_socket = {};
  Tres per_task = {};
  std::uint64_t cpus_per_gpu = 0;
  Mebibytes memory_per_node = 0;
  Mebibytes memory_per_cpu = 0;
  Mebibytes memory_per_gpu = 0;
  /// What routing gives a job that asks for no memory, in place of each partition's defaults.
  std::optional<DefaultMemory> routed_memory = {};
  bool all_memory = false;  ///< `--mem=0`
  bool exclusive = false;
  bool keeps_cores = false;  ///< `--core-spec` or `--thread-spec`, which take whole nodes.
  bool binds_gres = false;   ///< `--gres-flags=enforce-binding`
  bool overcommit = false;
  bool spreads = false;         ///< `--spread-job`
  bool prefers_fewest = false;  ///< `--use-min-nodes`: `max_nodes` is a cap, and not an aim.

  friend bool operator==(const ResourceRequest&, const ResourceRequest&) = default;
  [[nodiscard]] bool asks_for_gres() const {
    return tasks_per_gpu != 0 || !per_job.empty() || !per_node.empty() || !per_socket.empty() ||
           !per_task.empty();
  }
  [[nodiscard]] bool asks_for_gpus() const {
    return (per_job[kGpu] | per_node[kGpu] | per_socket[kGpu] | per_task[kGpu] | tasks_per_gpu) !=
           0;
  }
  [[nodiscard]] bool asks_for_memory() const {
    return all_memory || (memory_per_node | memory_per_cpu | memory_per_gpu) != 0;
  }
  /// As the user spelt them.
  [[nodiscard]] Names gpu_types() const;
  /// The CPUs in all that Slurm's clients send along with these tasks and nodes.
  [[nodiscard]] std::uint64_t cpus_of_tasks() const;
};

inline constexpr std::array kGresScopes{&ResourceRequest::per_job, &ResourceRequest::per_node,
                                        &ResourceRequest::per_socket, &ResourceRequest::per_task};

}  // namespace steward
