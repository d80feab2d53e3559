#include "admission/job_size.hpp"

#include <cmath>

namespace steward {
namespace {

constexpr FieldSet kCpuFields =
    kMemoryFields | FieldSet{JobField::kCpus, JobField::kCpusPerTask, JobField::kCpusPerNode};

double or_one(std::uint64_t count) { return count == 0 ? 1 : real(count); }
double share(double total, double parts) { return parts == 0 ? 1 : std::ceil(total / parts); }

double most_gpus(const Partition& partition, const NodeTable& table) {
  const Column& gpus = table.column(kGpus);
  double most = 0;
  partition.nodes.for_each([&](NodeIndex node) { most = std::max(most, gpus[node]); });
  return most;
}

/// Whether the size of the nodes may decide how many the job needs.
bool may_spread(const ResourceRequest& asked) {
  return (asked.max_nodes == 0 || asked.max_nodes > asked.min_nodes) &&
         (asked.tasks > 1 || asked.gpus > 1 || real(asked.cpus) > or_one(asked.cpus_per_task));
}

double fewest_nodes(const Job& job, const Partition* partition, const NodeTable& table) {
  const ResourceRequest& asked = job.resources;
  double nodes = std::max({or_one(asked.min_nodes), real(job.required.size()),
                           share(real(asked.tasks), real(asked.tasks_per_node)),
                           share(real(asked.gpus), real(asked.gpus_per_node))});
  if (partition != nullptr && may_spread(asked)) {
    const double cpus = real(partition->most_cpus);
    const double fitting = std::max(1.0, std::floor(cpus / or_one(asked.cpus_per_task)));
    if (!asked.overcommit) nodes = std::max(nodes, share(real(asked.tasks), fitting));
    if (asked.cpus_per_task <= 1) nodes = std::max(nodes, share(real(asked.cpus), cpus));
    const double gpus = std::max(real(asked.gpus), real(asked.tasks) * real(asked.gpus_per_task));
    if (gpus > 1) nodes = std::max(nodes, share(gpus, most_gpus(*partition, table)));
  }
  return asked.max_nodes == 0 ? nodes : std::min(nodes, real(asked.max_nodes));
}

/// Either of the two may follow from the other.
void count_tasks_and_gpus(const ResourceRequest& asked, JobSize& size) {
  const double per_node = std::max(real(asked.gpus_per_node),
                                   real(asked.gpus_per_socket) * or_one(asked.sockets_per_node));
  size.gpus = std::max(real(asked.gpus), size.nodes * per_node);
  size.tasks = real(std::max(asked.tasks, asked.min_nodes));
  if (asked.tasks == 0) {
    size.tasks = std::max(size.nodes * or_one(asked.tasks_per_node),
                          share(size.gpus, real(asked.gpus_per_task)));
  }
  size.tasks = std::max(size.tasks, size.gpus * real(asked.tasks_per_gpu));
  size.gpus = std::max(size.gpus, size.tasks * real(asked.gpus_per_task));
  if (size.gpus == 0 && asked.tasks_per_gpu != 0)
    size.gpus = share(size.tasks, real(asked.tasks_per_gpu));
  size.tasks_per_node =
      std::max(share(size.tasks, size.nodes), std::min(size.tasks, real(asked.tasks_per_node)));
  size.gpus_per_node = share(size.gpus, size.nodes);
}

void count_cpus(const ResourceRequest& asked, const Partition* partition, JobSize& size) {
  double per_gpu = real(asked.cpus_per_gpu);
  if (size.gpus > 0 && asked.cpus_per_gpu == 0 && asked.cpus_per_task == 0) {
    size.by_partition |= kCpuFields;
    if (partition != nullptr) per_gpu = real(partition->memory.cpus_per_gpu);
  }
  size.cpus_per_task =
      std::max(or_one(asked.cpus_per_task), share(size.gpus * per_gpu, size.tasks));
  size.cpus =
      std::max({(asked.overcommit ? size.nodes : size.tasks) * or_one(asked.cpus_per_task),
                size.gpus * per_gpu, size.nodes * real(asked.cpus_per_node), real(asked.cpus)});
  size.cpus_per_node =
      std::max(share(size.cpus, size.nodes),
               asked.overcommit ? 0 : size.tasks_per_node * or_one(asked.cpus_per_task));
  if (!asked.exclusive) return;
  size.by_partition |= {JobField::kCpus, JobField::kCpusPerNode,
                        asked.memory_per_cpu == 0 ? JobField::kMemPerCpu : JobField::kMemory};
  if (partition == nullptr) return;
  size.cpus_per_node = std::max(size.cpus_per_node, real(partition->most_cpus));
  size.cpus = size.nodes * size.cpus_per_node;
}

void count_memory(const ResourceRequest& asked, const Partition* partition, JobSize& size) {
  MemoryDefaults memory{asked.memory_per_node, asked.memory_per_cpu,
                        size.gpus > 0 ? asked.memory_per_gpu : 0};
  const bool is_given = memory.per_node != 0 || memory.per_cpu != 0 || memory.per_gpu != 0;
  if (!is_given) size.by_partition |= kMemoryFields;
  if (!is_given && !asked.all_memory && partition != nullptr) memory = partition->memory;
  size.memory = size.gpus_per_node * real(memory.per_gpu);
  if (size.memory == 0)
    size.memory = std::max(real(memory.per_node), size.cpus_per_node * real(memory.per_cpu));
  if (size.memory == 0 && partition != nullptr) size.memory = real(partition->most_memory);
  size.memory_per_cpu = size.memory / size.cpus_per_node;
}

}  // namespace

double JobSize::of(JobField field) const {
  switch (field) {
    case JobField::kTasks:
      return tasks;
    case JobField::kTasksPerNode:
      return tasks_per_node;
    case JobField::kCpus:
      return cpus;
    case JobField::kCpusPerTask:
      return cpus_per_task;
    case JobField::kCpusPerNode:
      return cpus_per_node;
    case JobField::kGpus:
      return gpus;
    case JobField::kGpusPerNode:
      return gpus_per_node;
    case JobField::kMemory:
      return memory;
    case JobField::kMemPerCpu:
      return memory_per_cpu;
    default:
      return nodes;
  }
}

JobSize size_of(const Job& job, bool is_widest, const Partition* partition,
                const NodeTable& table) {
  const ResourceRequest& asked = job.resources;
  JobSize size;
  size.nodes = fewest_nodes(job, partition, table);
  // Slurm gives a job no more nodes than it has tasks.
  const double widest =
      real(asked.tasks == 0 ? asked.max_nodes : std::min(asked.max_nodes, asked.tasks));
  if (is_widest) size.nodes = std::max(size.nodes, widest);
  count_tasks_and_gpus(asked, size);
  if (may_spread(asked))
    size.by_partition =
        size.gpus > 0 ? kAllFields : kAllFields - FieldSet{JobField::kGpus, JobField::kGpusPerNode};
  count_cpus(asked, partition, size);
  count_memory(asked, partition, size);
  return size;
}

}  // namespace steward
