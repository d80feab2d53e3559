#include "model/resources.hpp"

#include <algorithm>
#include <limits>

namespace steward {
namespace {

std::uint64_t share(std::uint64_t total, std::uint64_t nodes) {
  return nodes == 0 ? std::min<std::uint64_t>(total, 1)
                    : total / nodes + (total % nodes == 0 ? 0 : 1);
}

std::uint64_t times(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::uint64_t>::max()
                                                : product;
}

std::uint64_t or_else(std::uint64_t value, std::uint64_t fallback) {
  return value != 0 ? value : fallback;
}

std::uint64_t total_tasks(const ResourceRequest& resources) {
  return or_else(resources.tasks,
                 times(or_else(resources.min_nodes, 1), or_else(resources.tasks_per_node, 1)));
}

}  // namespace

NodeNeed need_per_node(const ResourceRequest& resources, const MemoryDefaults& defaults) {
  const std::uint64_t spread = share(resources.tasks, resources.max_nodes);
  const std::uint64_t limit = resources.tasks == 0
                                  ? resources.tasks_per_node
                                  : std::min(resources.tasks, resources.tasks_per_node);
  std::uint64_t tasks =
      or_else(resources.max_nodes != 0 && resources.tasks != 0 ? spread : limit, 1);
  NodeNeed need;
  need.gpus = std::max({resources.gpus_per_node, share(resources.gpus, resources.max_nodes),
                        times(resources.gpus_per_task, tasks),
                        times(resources.gpus_per_socket, or_else(resources.sockets_per_node, 1))});
  // --ntasks-per-gpu gives the tasks from the GPUs, or else the GPUs from the tasks.
  if (resources.tasks_per_gpu != 0) {
    if (need.gpus == 0) need.gpus = share(tasks, resources.tasks_per_gpu);
    tasks = std::max(tasks, times(need.gpus, resources.tasks_per_gpu));
  }
  const std::uint64_t cpus_per_gpu =
      or_else(resources.cpus_per_gpu, resources.cpus_per_task == 0 ? defaults.cpus_per_gpu : 0);
  need.cpus =
      std::max({times(resources.overcommit ? 1 : tasks, or_else(resources.cpus_per_task, 1)),
                resources.cpus_per_node, share(resources.cpus, resources.max_nodes),
                times(need.gpus, cpus_per_gpu)});
  need.all_cpus = resources.exclusive;
  need.all_memory = resources.all_memory;
  const bool is_given = resources.all_memory || resources.memory_per_node != 0 ||
                        resources.memory_per_cpu != 0 || resources.memory_per_gpu != 0;
  need.memory = times(need.gpus, is_given ? resources.memory_per_gpu : defaults.per_gpu);
  if (need.memory == 0) {
    need.memory_per_cpu = is_given ? resources.memory_per_cpu : defaults.per_cpu;
    need.memory = std::max(is_given ? resources.memory_per_node : defaults.per_node,
                           times(need.cpus, need.memory_per_cpu));
  }
  return need;
}

NodeNeed need_of_every_node(ResourceRequest resources, const MemoryDefaults& defaults) {
  if (resources.max_nodes != 1) {
    if (resources.tasks != 0) resources.tasks_per_node = 0;  // Then it is only a maximum.
    resources.max_nodes = 0;
  }
  return need_per_node(resources, defaults);
}

std::uint64_t total_cpus(const ResourceRequest& resources) {
  const std::uint64_t nodes = or_else(resources.min_nodes, 1);
  const std::uint64_t least = std::max({resources.cpus, times(nodes, resources.cpus_per_node),
                                        times(total_gpus(resources), resources.cpus_per_gpu)});
  if (resources.overcommit) return std::max(least, nodes);
  const std::uint64_t tasks =
      std::max(total_tasks(resources), times(total_gpus(resources), resources.tasks_per_gpu));
  return std::max(least, times(tasks, or_else(resources.cpus_per_task, 1)));
}

std::uint64_t total_gpus(const ResourceRequest& resources) {
  const std::uint64_t per_node =
      std::max(resources.gpus_per_node,
               times(resources.gpus_per_socket, or_else(resources.sockets_per_node, 1)));
  const std::uint64_t gpus =
      std::max({resources.gpus, times(per_node, or_else(resources.min_nodes, 1)),
                times(resources.gpus_per_task, total_tasks(resources))});
  return gpus == 0 && resources.tasks_per_gpu != 0
             ? share(total_tasks(resources), resources.tasks_per_gpu)
             : gpus;
}

std::string describe(const NodeNeed& need) {
  return text("memory={} cpus={} gpus={}", need.all_memory ? "all" : text("{}M", need.memory),
              need.cpus, need.gpus);
}

}  // namespace steward
