#pragma once

// What a job would get of nodes, CPUs, GPUs and memory, from whichever options it has.

#include "lang/job_fields.hpp"
#include "model/job.hpp"

namespace steward {

/// Rules compute in floating point.
inline double real(std::uint64_t count) { return static_cast<double>(count); }
inline double real(Minutes time) { return static_cast<double>(time.count()); }

struct JobSize {
  double nodes = 1;
  double tasks = 1;
  double tasks_per_node = 1;
  double cpus = 1;
  double cpus_per_task = 1;
  double cpus_per_node = 1;
  double gpus = 0;
  double gpus_per_node = 0;
  double memory = 0;  ///< Of one node.
  double memory_per_cpu = 0;
  FieldSet by_partition;  ///< The fields that may differ from one partition to another.

  [[nodiscard]] double of(JobField field) const;
};

/// On the fewest nodes that can hold the job or, with `is_widest`, on the most that it allows.
/// Without a partition, only the fields outside `by_partition` are right.
JobSize size_of(const Job& job, bool is_widest, const Partition* partition, const NodeTable& table);

}  // namespace steward
