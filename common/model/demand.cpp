// What Slurm makes of a request before it selects nodes, in the order of its own steps:
// gres_job_state_validate(), get_node_cnts() and _valid_pn_min_mem().

#include "model/footprint.hpp"

namespace steward {
namespace {

std::uint64_t or_one(std::uint64_t count) { return std::max<std::uint64_t>(count, 1); }

/// Tasks, nodes and GRES each follow from the others.
void complete_gres(Demand& demand) {
  const ResourceRequest& asked = *demand.asked;
  demand.each = most(asked.per_node, asked.per_socket);
  asked.per_job.for_each([&](Resource gres, std::uint64_t count) {
    if (asked.per_node[gres] != 0)
      demand.fewest = demand.widest = or_one(count / asked.per_node[gres]);
    if (asked.per_task[gres] != 0 && demand.tasks == 0) demand.tasks = count / asked.per_task[gres];
  });
  asked.per_task.for_each([&](Resource gres, std::uint64_t count) {
    if (asked.per_node[gres] != 0) demand.tasks_per_node = asked.per_node[gres] / count;
  });
  demand.gres = most(asked.per_job, asked.per_task * demand.tasks_on(demand.fewest));
  if (asked.tasks_per_gpu != 0) {
    const std::uint64_t gpus = most(demand.gres, demand.each * demand.fewest)[kGpu];
    const bool keeps_tasks = demand.settings->release >= 2311 && demand.tasks != 0;
    if (gpus != 0 && !keeps_tasks) demand.tasks = times(gpus, asked.tasks_per_gpu);
    if (gpus == 0) demand.gres[kGpu] = or_one(demand.tasks / asked.tasks_per_gpu);
  }
  demand.gres.for_each([&](Resource gres, std::uint64_t /*count*/) {
    demand.each[gres] = std::max<std::uint64_t>({demand.each[gres], asked.per_task[gres], 1});
  });
  if (demand.each[kGpu] == 0) return;
  demand.cpus_per_gpu = asked.cpus_per_gpu != 0 || asked.cpus_per_task != 0 ||
                                (asked.tasks_per_gpu != 0 && asked.tasks == 0)
                            ? asked.cpus_per_gpu
                            : demand.partition->memory.cpus_per_gpu;
  demand.cpus_per_task =
      std::max(demand.cpus_per_task, times(asked.cpus_per_gpu, asked.per_task[kGpu]));
}

void choose_memory(Demand& demand) {
  const ResourceRequest& asked = *demand.asked;
  const MemoryDefaults defaults =
      asked.routed_memory
          ? MemoryDefaults{asked.routed_memory->per_node, asked.routed_memory->per_cpu}
          : demand.partition->memory;
  const bool is_given = asked.all_memory || (asked.memory_per_node | asked.memory_per_cpu) != 0;
  demand.memory_per_node = is_given ? asked.memory_per_node : defaults.per_node;
  demand.memory_per_cpu = is_given ? asked.memory_per_cpu : defaults.per_cpu;
  if (!is_given && demand.each[kGpu] != 0)
    demand.memory_per_gpu = asked.memory_per_gpu != 0 ? asked.memory_per_gpu : defaults.per_gpu;
}

/// Slurm gives a job more CPUs rather than more memory for each than MaxMemPerCPU.
void add_cpus_for_memory(Demand& demand) {
  const Partition& partition = *demand.partition;
  const Mebibytes limit = partition.max_memory_per_cpu;
  if (limit == 0) return;
  if (demand.memory_per_cpu != 0) {
    const std::uint64_t factor = divide_up(demand.memory_per_cpu, limit);
    if (factor == 1) return;
    demand.cpus_per_task = times(demand.cpus_per_task, factor);
    demand.memory_per_cpu = divide_up(demand.memory_per_cpu, factor);
    if (demand.tasks != 0) demand.cpus = times(demand.tasks, demand.cpus_per_task);
    if (demand.tasks == 0) demand.cpus_per_node = demand.cpus_per_task;
    return;
  }
  const bool takes_all = demand.memory_per_node == 0 && !partition.kinds.empty();
  const std::uint64_t cpus = divide_up(
      takes_all ? partition.kinds.front().kind->capacity[kMem] : demand.memory_per_node, limit);
  if (cpus <= demand.cpus_per_node) return;
  demand.cpus_per_node = cpus;
  if (demand.tasks_per_node != 0) {
    demand.cpus_per_task = divide_up(cpus, demand.tasks_per_node);
  } else if (demand.settings->widens_tasks_for_memory) {
    demand.cpus_per_task =
        demand.tasks == 0 ? cpus : divide_up(times(cpus, demand.fewest), demand.tasks);
  }
}

/// Where two options each decide a node's CPUs, Slurm may go by one and add nodes for the other.
bool has_rival_counts(const Demand& demand) {
  const ResourceRequest& asked = *demand.asked;
  const std::array deciders{
      asked.tasks > 1 || asked.tasks_per_node != 0,
      asked.tasks_per_gpu != 0,
      asked.overcommit,
      demand.cpus_per_gpu != 0,
      !asked.per_socket.empty(),
      asked.cpus_per_node > times(or_one(asked.cpus_per_task), or_one(asked.tasks_per_node))};
  return std::ranges::count(deciders, true) > 1 ||
         (asked.overcommit && (asked.tasks_per_socket != 0 || demand.layout() > 1));
}

/// Slurm adds nodes until it has those that it aims for, and enough of everything. On a busy
/// cluster, each may have only the least to give.
std::uint64_t widest_spread(const Demand& demand) {
  const ResourceRequest& asked = *demand.asked;
  if (has_rival_counts(demand)) return UINT32_MAX;
  const Tres& each = demand.each;
  const std::uint64_t cpus = demand.tasks != 0 && demand.tasks_per_node == 0 && !asked.overcommit
                                 ? demand.cpus_per_task
                                 : each[kCpu];
  std::uint64_t nodes = divide_up(demand.total_on(demand.fewest)[kCpu], cpus);
  demand.gres.for_each([&](Resource gres, std::uint64_t count) {
    nodes = std::max(nodes, divide_up(count, each[gres]));
  });
  if (!asked.prefers_fewest)
    nodes = std::max(nodes, asked.max_nodes == 0 && asked.spreads ? demand.tasks_on(demand.fewest)
                                                                  : asked.max_nodes);
  return demand.tasks != 0 && asked.tasks_per_node == 0 && demand.cpus_per_gpu == 0
             ? std::min(nodes, demand.tasks)
             : nodes;
}

}  // namespace

Demand::Demand(const ResourceRequest& asked, std::uint64_t required, const Partition& partition,
               const ClusterSettings& settings)
    : asked(&asked),
      partition(&partition),
      settings(&settings),
      fewest(or_one(std::max(asked.min_nodes, required))),
      widest(asked.max_nodes == 0 ? UINT64_MAX : asked.max_nodes),
      tasks(asked.tasks),
      tasks_per_node(asked.tasks_per_node),
      cpus(asked.cpus),
      cpus_per_task(or_one(asked.cpus_per_task)),
      cpus_per_node(std::max(asked.cpus_per_node, cpus_per_task)),
      takes_whole_nodes(asked.exclusive || asked.keeps_cores ||
                        partition.cpu_unit == CpuUnit::kNode) {
  if (widest >= partition.min_nodes) fewest = std::max(fewest, partition.min_nodes);
  if (asked.asks_for_gres()) complete_gres(*this);
  if (tasks_per_node != 0) {
    fewest = std::max(fewest, std::min(widest, divide_up(tasks, tasks_per_node)));
    if (!asked.overcommit && tasks > 1)
      cpus_per_node = std::max(cpus_per_node, times(tasks_per_node, cpus_per_task));
  }
  choose_memory(*this);
  const std::uint64_t own_width = cpus_per_task;
  add_cpus_for_memory(*this);
  // Those for --mem stay on their node, unless both counts of tasks are given.
  has_added_cpus =
      cpus_per_task > own_width && (memory_per_cpu != 0 || (tasks != 0 && tasks_per_node != 0));
  cpus_per_task = std::max(cpus_per_task, times(cpus_per_gpu, asked.per_task[kGpu]));
  if (memory_per_gpu != 0) memory_per_node = memory_per_cpu = 0;
  const std::uint64_t working = asked.overcommit ? 1 : or_one(tasks_per_node);
  each[kCpu] =
      std::max({cpus_per_node, times(working, cpus_per_task), times(each[kGpu], cpus_per_gpu)});
  each[kMem] = memory_with(each[kCpu], each[kGpu]);
  widest = std::max(fewest, std::min(widest, widest_spread(*this)));
  // After 24.11, --spread-job may add nodes beyond any limit.
  if (asked.spreads && settings.release > 2411)
    widest = std::max<std::uint64_t>(widest, UINT32_MAX);
  if (widest == 1) each = of_fullest_node(1);
}

std::uint64_t Demand::tasks_on(std::uint64_t nodes) const {
  if (tasks == 0) return times(nodes, or_one(tasks_per_node));
  return std::max(tasks, times(times(nodes, each[kGpu]), asked->tasks_per_gpu));
}

std::uint64_t Demand::layout() const {
  return times(or_one(asked->sockets_per_node),
               times(or_one(asked->cores_per_socket), or_one(asked->threads_per_core)));
}

Mebibytes Demand::memory_with(std::uint64_t cpus, std::uint64_t gpus) const {
  return std::max({memory_per_node, times(cpus, memory_per_cpu), times(gpus, memory_per_gpu)});
}

Tres Demand::total_on(std::uint64_t nodes) const {
  Tres total = most(gres, each * nodes);
  // Slurm may spread the tasks over more nodes than the job has GPUs.
  asked->per_job.for_each([&](Resource resource, std::uint64_t /*count*/) {
    if (asked->per_node[resource] == 0 && asked->per_socket[resource] == 0)
      total[resource] = gres[resource];
  });
  total[kNode] = nodes;
  total[kCpu] = std::max({total[kCpu], cpus, times(total[kGpu], cpus_per_gpu),
                          asked->overcommit ? 0 : times(tasks_on(nodes), cpus_per_task)});
  total[kMem] = std::max(total[kMem], memory_with(total[kCpu], total[kGpu]));
  return total;
}

Tres Demand::of_fullest_node(std::uint64_t nodes) const {
  Tres fullest;
  total_on(nodes).for_each([&](Resource resource, std::uint64_t count) {
    if (resource != kNode) fullest[resource] = divide_up(count, nodes);
  });
  const std::uint64_t working = asked->overcommit ? 1 : divide_up(tasks_on(nodes), nodes);
  fullest = most(fullest, asked->per_task * working);
  fullest[kCpu] =
      std::max({fullest[kCpu], times(working, cpus_per_task), times(fullest[kGpu], cpus_per_gpu)});
  fullest[kMem] = memory_with(fullest[kCpu], fullest[kGpu]);
  return fullest;
}

}  // namespace steward
