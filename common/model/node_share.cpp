#include "model/node_share.hpp"

#include <numeric>

namespace steward {
namespace {

std::uint64_t or_any(std::uint64_t limit) { return limit == 0 ? UINT64_MAX : limit; }

/// Turns the CPUs that a job asks for into those that it keeps from other jobs.
class Cores {
 public:
  Cores(const Demand& demand, const NodeKind& kind) : demand_(demand), kind_(kind) {
    const ResourceRequest& asked = *demand.asked;
    const bool has_default = demand.settings->has_one_task_per_core && asked.tasks_per_core == 0;
    tasks_ = has_default ? 1 : asked.tasks_per_core;
    threads_ = std::min({kind.cpus_per_core, or_any(asked.threads_per_core),
                         or_any(times(tasks_, demand.cpus_per_task))});
  }

  /// Of a node's CPUs, those that the job's tasks can use.
  [[nodiscard]] std::uint64_t usable(std::uint64_t cpus) const {
    return cpus / kind_.cpus_per_core * threads_;
  }

  /// Likewise if there is memory for only so many.
  [[nodiscard]] std::uint64_t usable_with(std::uint64_t cpus) const {
    return demand_.partition->cpu_unit == CpuUnit::kCpu || demand_.asked->keeps_cores
               ? cpus
               : times(cpus / with_memory(kind_.cpus_per_core), threads_);
  }

  [[nodiscard]] std::uint64_t holding(std::uint64_t cpus) const {
    if (tasks_ != 1) return divide_up(cpus, threads_);
    const std::uint64_t task = demand_.cpus_per_task;
    return cpus / task * divide_up(task, threads_) + divide_up(cpus % task, threads_);
  }

  /// The CPUs of one node that are taken for these.
  [[nodiscard]] std::uint64_t taken_for(std::uint64_t cpus, Bound bound) const {
    if (takes_threads(bound)) return cpus;
    std::uint64_t cores = bound == Bound::kLeast && demand_.cpus_per_gpu != 0
                              ? divide_up(cpus, kind_.cpus_per_core)
                              : holding(cpus);
    // The job gets what is free of its sockets, which may be no more than it needs.
    if (demand_.partition->cpu_unit == CpuUnit::kSocket && bound == Bound::kMost) {
      cores =
          times(std::max(divide_up(cores, kind_.cores_per_socket), std::min(cores, kind_.sockets)),
                kind_.cores_per_socket);
    }
    return times(cores, kind_.cpus_per_core);
  }

  /// Likewise for `cpus` on several nodes, of which each has `each` or more.
  [[nodiscard]] std::uint64_t taken_for(std::uint64_t cpus, std::uint64_t each, std::uint64_t nodes,
                                        Bound bound) const {
    const std::uint64_t floor = times(taken_for(each, bound), nodes);
    const std::uint64_t rest = minus(cpus, times(each, nodes));
    if (bound == Bound::kLeast || nodes == 1) return std::max(floor, taken_for(cpus, bound));
    if (rest == 0) return floor;
    if (takes_threads(bound)) return cpus;
    if (demand_.partition->cpu_unit == CpuUnit::kSocket)
      return plus(floor, times(rest, taken_for(1, bound)));
    // Each node may leave the threads of one core unused.
    const std::uint64_t step =
        std::gcd(std::gcd(threads_, each), std::gcd(demand_.cpus_per_task, demand_.cpus_per_gpu));
    const std::uint64_t cores = tasks_ == 1 && demand_.cpus_per_task % threads_ != 0
                                    ? times(holding(each), nodes) + holding(rest)
                                    : plus(cpus, times(nodes, threads_ - step)) / threads_;
    return std::max(floor, times(cores, kind_.cpus_per_core));
  }

  /// Of the CPUs that are taken, those that --mem-per-cpu counts.
  [[nodiscard]] std::uint64_t with_memory(std::uint64_t taken) const {
    const std::uint64_t threads = or_any(demand_.asked->threads_per_core);
    const bool by_threads =
        demand_.partition->cpu_unit == CpuUnit::kCpu && !demand_.takes_whole_nodes;
    return by_threads || threads >= kind_.cpus_per_core ? taken
                                                        : taken / kind_.cpus_per_core * threads;
  }

 private:
  /// Even under CR_CPU, the CPUs for a GPU may come by the core.
  [[nodiscard]] bool takes_threads(Bound bound) const {
    return demand_.partition->cpu_unit == CpuUnit::kCpu &&
           (bound == Bound::kLeast || demand_.cpus_per_gpu == 0);
  }

  const Demand& demand_;
  const NodeKind& kind_;
  std::uint64_t tasks_;    ///< On a core; zero for any number.
  std::uint64_t threads_;  ///< Of a core, those that the job uses.
};

/// A job's --core-spec takes the place of the node's, and may be less.
std::uint64_t cpus_of(const Demand& demand, const NodeKind& kind) {
  return kind.capacity[kCpu] + (demand.asked->keeps_cores ? kind.system_cpus : 0);
}

bool has_shape(const ResourceRequest& asked, const NodeKind& kind) {
  return kind.tmp_disk >= asked.tmp_disk && kind.sockets >= asked.sockets_per_node &&
         kind.cores_per_socket >= asked.cores_per_socket &&
         kind.threads_per_core >= asked.threads_per_core;
}

/// The GRES of one node, beyond those that `asked` names, with their types.
Tres with_types(Tres asked, const Tres& capacity, Bound bound) {
  const Tres named = asked;
  capacity.for_each([&](Resource gres, std::uint64_t count) {
    if (gres.type().empty()) return;
    const std::uint64_t all = named[gres.without_type()];
    const std::uint64_t of_type = bound == Bound::kMost
                                      ? std::min(all, count)
                                      : minus(all, capacity[gres.without_type()] - count);
    if (of_type > named[gres]) asked[gres] = of_type;
  });
  return asked;
}

/// A whole node brings its GPUs, unless the job asks for parts of them. Whether it brings another
/// GRES depends on flags in gres.conf.
Size whole_nodes(const Demand& demand, const NodeKind& kind, Size size, Bound bound) {
  Tres node = size.fullest;
  kind.capacity.for_each([&](Resource resource, std::uint64_t count) {
    const bool is_sure = resource.without_type() == kGpu && !demand.shares_gpus();
    if (is_sure || bound == Bound::kMost) node[resource] = std::max(node[resource], count);
  });
  if (!demand.asked->keeps_cores || bound == Bound::kMost) {
    node[kCpu] = std::max(cpus_of(demand, kind), demand.each[kCpu]);
    size.total[kCpu] = 0;
  }
  node[kMem] = demand.memory_with(
      demand.asked->keeps_cores ? node[kCpu] : Cores(demand, kind).with_memory(node[kCpu]),
      node[kGpu]);
  const bool is_even = !demand.asked->keeps_cores || bound == Bound::kMost;
  const Tres asked = size.total;
  size.total = most(asked, node * size.total[kNode]);
  if (!is_even) size.total[kCpu] = asked[kCpu];
  size.total[kMem] = is_even ? times(node[kMem], asked[kNode])
                             : std::max(times(demand.memory_per_node, asked[kNode]),
                                        demand.memory_with(asked[kCpu], size.total[kGpu]));
  size.fullest = std::move(node);
  return size;
}

/// Slurm keeps back the CPUs that a known number of tasks cannot use. Before 23.11, each node
/// still has its --mincpus.
void trim_to_tasks(const Demand& demand, Size& size) {
  const ResourceRequest& asked = *demand.asked;
  const bool is_capped = asked.tasks_per_socket != 0 && demand.cpus_per_node > asked.cpus_per_node;
  if ((demand.tasks == 0 && !is_capped) || asked.overcommit) return;
  const std::uint64_t nodes = size.total[kNode];
  const bool has_floor = demand.settings->release < 2311 && !is_capped;
  const auto cpus_for = [&](std::uint64_t count, const Tres& has) {
    return std::min(
        has[kCpu],
        std::max(
            {times(divide_up(std::max(demand.tasks, nodes) * count, nodes), demand.cpus_per_task),
             times(has[kGpu], demand.cpus_per_gpu), has_floor ? count * demand.cpus_per_node : 0}));
  };
  size.tasks_per_node = divide_up(size.tasks, nodes);
  size.total[kCpu] = cpus_for(nodes, size.total);
  size.fullest[kCpu] = cpus_for(1, size.fullest);
}

/// Raises the most on one node and in all, as far as such nodes have it.
void allow(const NodeKind& kind, Size& size, Resource resource, std::uint64_t each,
           std::uint64_t total) {
  size.fullest[resource] =
      std::max(size.fullest[resource], std::min(each, kind.capacity[resource]));
  size.total[resource] = std::max(
      size.total[resource], std::min(total, times(size.fullest[resource], size.total[kNode])));
}

/// Where Slurm gives more GRES than the options add up to.
void add_surplus_gres(const Demand& demand, const NodeKind& kind, Size& size) {
  const ResourceRequest& asked = *demand.asked;
  const std::uint64_t nodes = size.total[kNode];
  // It may take each core for a socket.
  asked.per_socket.for_each([&](Resource gres, std::uint64_t count) {
    const bool has_more_cores =
        demand.cpus_per_gpu != 0 || demand.partition->cpu_unit == CpuUnit::kSocket;
    allow(kind, size, gres,
          has_more_cores ? UINT64_MAX : times(count, std::max(kind.sockets, size.fullest[kCpu])),
          UINT64_MAX);
  });
  // It counts the tasks that the CPUs would hold.
  asked.per_task.for_each([&](Resource gres, std::uint64_t count) {
    if (demand.partition->cpu_unit == CpuUnit::kSocket)
      return allow(kind, size, gres, UINT64_MAX, UINT64_MAX);
    allow(kind, size, gres, times(count, size.fullest[kCpu] / demand.cpus_per_task),
          times(count, size.total[kCpu] / demand.cpus_per_task));
  });
  // It loses count on more nodes than the job has GPUs.
  asked.per_job.for_each([&](Resource gres, std::uint64_t count) {
    if (nodes > count) allow(kind, size, gres, UINT64_MAX, UINT64_MAX);
  });
}

/// Likewise for CPUs.
void add_surplus_cpus(const Demand& demand, const NodeKind& kind, Size& size) {
  const ResourceRequest& asked = *demand.asked;
  const std::uint64_t nodes = size.total[kNode];
  const auto allow_each = [&](std::uint64_t cpus) {
    allow(kind, size, kCpu, cpus, times(cpus, nodes));
  };
  if (asked.overcommit && (asked.asks_for_gres() || demand.layout() > 1 ||
                           demand.cpus_per_node > std::max<std::uint64_t>(asked.cpus_per_node, 1)))
    allow_each(times(std::max({size.tasks, demand.tasks_per_node, demand.layout()}),
                     demand.cpus_per_task));
  std::uint64_t gpus = size.fullest[kGpu];
  if (demand.cpus_per_gpu != 0) {
    // Each node may get the CPUs of the fullest, or those for all the GPUs that it could give.
    const bool may_use_default = demand.settings->release >= 2311 && !asked.per_task.empty();
    const std::uint64_t spread = (may_use_default ? demand.gres : asked.per_job)[kGpu];
    if (spread > demand.fewest && nodes > 1)
      gpus = std::max(gpus, std::min(kind.capacity[kGpu], spread));
    allow_each(std::max(
        {size.fullest[kCpu],
         times(std::max(asked.tasks_per_socket * kind.sockets, asked.tasks_per_core),
               demand.cpus_per_task),
         times(gpus, std::max(demand.cpus_per_gpu,
                              may_use_default ? demand.partition->memory.cpus_per_gpu : 0))}));
  }
  if (!asked.binds_gres && asked.per_socket.empty()) return;
  // A bound GPU takes a core, and so does a socket. With CPUs for each GPU, or with binding from
  // 23.11, Slurm may then take every core.
  const bool takes_all =
      demand.cpus_per_gpu != 0 || (demand.settings->release >= 2311 && asked.binds_gres);
  const std::uint64_t more =
      takes_all
          ? kind.capacity[kCpu]
          : plus(times(std::max(asked.binds_gres ? gpus : 0, kind.sockets), kind.cpus_per_core),
                 asked.binds_gres ? demand.cpus_per_task - 1 : 0);
  allow(kind, size, kCpu, plus(size.fullest[kCpu], more),
        plus(size.total[kCpu], times(more, nodes)));
}

/// On a busy cluster one node may have all that the others can do without.
void lean_on_one_node(const Demand& demand, const NodeKind& kind, Size& size) {
  const ResourceRequest& asked = *demand.asked;
  const std::uint64_t nodes = size.total[kNode];
  const Tres& each = demand.each;
  Room room = room_on(demand, kind);
  room.amount[kGpu] = kind.capacity[kGpu];
  if (demand.cpus_per_gpu != 0 || demand.has_added_cpus) room.amount[kCpu] = kind.capacity[kCpu];
  size.tasks_per_node =
      std::max(size.tasks_per_node, std::min(room.tasks, minus(size.tasks, nodes - 1)));
  Tres top = size.total - each * (nodes - 1);
  asked.per_job.for_each([&](Resource gres, std::uint64_t count) {
    if (nodes > count || asked.tasks_per_gpu != 0 || asked.overcommit) top[gres] = count;
  });
  const std::uint64_t by_tasks =
      asked.overcommit
          ? 0
          : times(
                minus(size.tasks, (nodes - 1) * std::max<std::uint64_t>(demand.tasks_per_node, 1)),
                demand.cpus_per_task);
  size.total[kCpu] =
      std::max(size.total[kCpu], plus(plus(times(each[kCpu], nodes), minus(by_tasks, each[kCpu])),
                                      minus(times(top[kGpu], demand.cpus_per_gpu), each[kCpu])));
  const bool goes_by_tasks =
      demand.tasks != 0 && demand.tasks_per_node == 0 && demand.cpus_per_gpu == 0;
  std::uint64_t elsewhere = goes_by_tasks ? demand.cpus_per_task : each[kCpu];
  // The CPUs for a GPU use every thread there, whatever the tasks use here.
  if (demand.cpus_per_gpu != 0)
    elsewhere = divide_up(times(elsewhere, Cores(demand, kind).usable(kind.cpus_per_core)),
                          kind.cpus_per_core);
  top[kCpu] = minus(size.total[kCpu], times(demand.has_added_cpus ? 1 : elsewhere, nodes - 1));
  size.fullest = most(size.fullest, least(top, room.amount));
}

}  // namespace

Room room_on(const Demand& demand, const NodeKind& kind) {
  const ResourceRequest& asked = *demand.asked;
  const Partition& partition = *demand.partition;
  const Cores cores(demand, kind);
  const Tres& has = kind.capacity;
  const std::uint64_t allowed = or_any(partition.max_cpus_per_node);
  const bool takes_every_cpu = demand.takes_whole_nodes && !asked.keeps_cores;
  if (!has_shape(asked, kind) || (takes_every_cpu && has[kCpu] > allowed)) return {};
  Room room{has.in_kinds_of(demand.each)};
  std::uint64_t& cpus = room.amount[kCpu];
  std::uint64_t& gpus = room.amount[kGpu];
  cpus = cpus_of(demand, kind);
  if (!demand.takes_whole_nodes)
    cpus = std::min(cpus, or_any(partition.max_cpus_per_socket * kind.sockets));
  const std::uint64_t for_tasks = demand.tasks != 0 ? cores.usable(cpus) : UINT64_MAX;
  // The CPUs for a GPU are no tasks, so they use every thread.
  if (demand.cpus_per_gpu == 0 || asked.threads_per_core != 0) cpus = cores.usable(cpus);
  cpus = std::min(cpus, allowed);
  if (!demand.settings->limits_added_cpus &&
      std::max(asked.cpus_per_node, asked.cpus_per_task) <= allowed && demand.memory_per_cpu == 0 &&
      partition.max_memory_per_cpu != 0)
    cpus = std::max(cpus, std::min(cores.usable(has[kCpu]), demand.cpus_per_node));
  if (!demand.settings->counts_memory) {
    // Slurm then only compares the number that the user gave with the node's.
    if (std::max(demand.memory_per_node, demand.memory_per_cpu) > has[kMem]) return {};
    room.amount[kMem] = UINT64_MAX;
  } else if (takes_every_cpu &&
             demand.memory_with(cpus, demand.memory_per_gpu != 0 && asked.gpu_types().empty()
                                          ? has[kGpu]
                                          : demand.each[kGpu]) > has[kMem]) {
    return {};
  } else {
    if (demand.memory_per_cpu != 0)
      cpus = std::min(cpus, cores.usable_with(has[kMem] / demand.memory_per_cpu));
    if (demand.memory_per_gpu != 0) gpus = std::min(gpus, has[kMem] / demand.memory_per_gpu);
  }
  if (demand.cpus_per_gpu != 0 && asked.tasks_per_gpu != 0 && asked.cpus_per_gpu == 0) {
    // A node that holds the GPUs' tasks need not have the CPUs of DefCpuPerGPU.
    gpus = std::min(gpus, cpus / times(asked.tasks_per_gpu, demand.cpus_per_task));
    cpus = std::max(cpus, times(gpus, demand.cpus_per_gpu));
  } else if (demand.cpus_per_gpu != 0) {
    gpus = std::min(gpus, cpus / demand.cpus_per_gpu);
  }
  if (demand.cpus_per_gpu != 0 && asked.per_node[kGpu] != 0 && demand.settings->release >= 2311 &&
      !demand.takes_whole_nodes && partition.cpu_unit != CpuUnit::kSocket &&
      asked.tasks_per_gpu == 0)
    cpus =
        std::min(cpus, std::max(demand.each[kCpu],
                                cores.usable(cores.taken_for(demand.each[kCpu], Bound::kLeast))));
  if (!room.amount.covers(demand.each)) return {};
  room.tasks =
      std::min({asked.overcommit ? UINT64_MAX : std::min(cpus, for_tasks) / demand.cpus_per_task,
                or_any(demand.tasks_per_node),
                or_any(cores.usable(asked.tasks_per_socket * kind.sockets * kind.cpus_per_core)),
                or_any(times(asked.per_node[kGpu] != 0 ? asked.per_node[kGpu] : gpus,
                             asked.tasks_per_gpu))});
  if (!asked.per_task.empty())
    room.tasks = std::min(room.tasks, room.amount.count_of(asked.per_task));
  return room;
}

Size size_on(const Demand& demand, const NodeKind& kind, std::uint64_t nodes, Bound bound) {
  Size size{demand.total_on(nodes), demand.of_fullest_node(nodes), demand.tasks_on(nodes)};
  size.tasks_per_node =
      std::max(divide_up(size.tasks, nodes), std::min(size.tasks, demand.tasks_per_node));
  size.cpus_per_task = std::max(
      demand.cpus_per_task, divide_up(times(size.total[kGpu], demand.cpus_per_gpu), size.tasks));
  if (bound == Bound::kLeast) trim_to_tasks(demand, size);
  if (bound == Bound::kMost && nodes > 1) lean_on_one_node(demand, kind, size);
  const bool has_gres = demand.asked->asks_for_gres();
  if (bound == Bound::kMost && has_gres) add_surplus_gres(demand, kind, size);
  if (bound == Bound::kMost) add_surplus_cpus(demand, kind, size);
  if (has_gres) {
    size.fullest = with_types(size.fullest, kind.capacity, bound);
    size.total = with_types(size.total, kind.capacity * nodes, bound);
  }
  if (demand.takes_whole_nodes) {
    size = whole_nodes(demand, kind, std::move(size), bound);
  } else {
    const Cores cores(demand, kind);
    const std::uint64_t asked_cpus = size.total[kCpu];
    const std::uint64_t node_cpus =
        std::max(kind.capacity[kCpu] +
                     (demand.partition->cpu_unit == CpuUnit::kSocket ? kind.system_cpus : 0),
                 size.fullest[kCpu]);
    size.fullest[kCpu] = std::min(node_cpus, cores.taken_for(size.fullest[kCpu], bound));
    const bool is_trimmed =
        bound == Bound::kLeast && demand.tasks != 0 && asked_cpus < times(demand.each[kCpu], nodes);
    std::uint64_t each =
        is_trimmed ? demand.cpus_per_task : std::min(demand.each[kCpu], asked_cpus / nodes);
    if (bound == Bound::kMost && demand.has_added_cpus) each = 1;
    size.total[kCpu] = cores.taken_for(asked_cpus, each, nodes, bound);
    size.total[kCpu] =
        std::max(asked_cpus, std::min(size.total[kCpu], times(size.fullest[kCpu], nodes)));
    size.fullest[kMem] =
        demand.memory_with(cores.with_memory(size.fullest[kCpu]), size.fullest[kGpu]);
    size.total[kMem] =
        std::max(times(demand.memory_per_node, nodes),
                 demand.memory_with(cores.with_memory(size.total[kCpu]), size.total[kGpu]));
  }
  if (demand.takes_all_memory()) {
    size.fullest[kMem] = kind.capacity[kMem];
    size.total[kMem] = times(kind.capacity[kMem], nodes);
  }
  return size;
}

}  // namespace steward
