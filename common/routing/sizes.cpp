#include "routing/sizes.hpp"

#include "routing/route.hpp"

namespace steward {
namespace {

/// The threads that come with a core are not counted: one core is no more on one node than on
/// another.
std::uint64_t most_cpus(const Footprint& footprint) {
  const Demand& demand = footprint.demand();
  return demand.takes_whole_nodes || demand.partition->cpu_unit == CpuUnit::kSocket
             ? footprint.on(footprint.fewest_nodes(), Bound::kMost).total[kCpu]
             : demand.total_on(footprint.fewest_nodes())[kCpu];
}

Mebibytes memory_of(const Footprint& footprint, Bound bound) {
  const Demand& demand = footprint.demand();
  if (demand.takes_all_memory() && !demand.settings->counts_memory) return UINT64_MAX;
  return footprint.on(footprint.fewest_nodes(), bound).total[kMem];
}

/// Most partitions are, and cost no comparison of sizes.
bool are_alike(const Footprint& here, const Footprint& pool) {
  const Demand& a = here.demand();
  const Demand& b = pool.demand();
  const auto terms = [](const Demand& d) {
    return std::tuple(d.memory_per_node, d.memory_per_cpu, d.memory_per_gpu, d.cpus_per_task,
                      d.cpus_per_node, d.cpus_per_gpu, d.takes_whole_nodes, d.partition->cpu_unit);
  };
  if (terms(a) != terms(b) || here.fewest_nodes() != pool.fewest_nodes() || a.takes_whole_nodes ||
      a.takes_all_memory() || a.partition->cpu_unit == CpuUnit::kSocket)
    return false;
  std::uint64_t threads = 1;
  for (const KindCount& each : pool.kinds()) threads = std::max(threads, each.kind->cpus_per_core);
  return threads == 1 || std::ranges::all_of(here.kinds(), [&](const KindCount& each) {
           return each.kind->cpus_per_core == threads;
         });
}

/// Before 23.11.10, a job that the scheduler has tried in such a partition takes whole nodes
/// anywhere.
bool spreads_whole_nodes(const Demand& demand) {
  return demand.settings->spreads_exclusive && demand.partition->cpu_unit == CpuUnit::kNode &&
         !demand.asked->exclusive;
}

/// From 23.11, what MaxMemPerCPU adds to --cpus-per-task stays in the job's TresPerTask, and breaks
/// its steps in a partition that adds another number.
bool keeps_task_width(const Demand& a, const Demand& b) {
  return a.settings->release < 2311 || a.asked->cpus_per_task == 0 ||
         a.cpus_per_task == b.cpus_per_task;
}

/// What one of the two would do to the job in the other.
std::optional<Closed> by_side_effect(const Demand& here, const Demand& other) {
  const Partition& partition = *here.partition;
  if (spreads_whole_nodes(here) && !other.takes_whole_nodes)
    return Closed{
        &partition, "more_cpus",
        text("partition {} gives each job whole nodes, and this one would then take them in {} too",
             partition.name, other.partition->name)};
  if (keeps_task_width(here, other)) return std::nullopt;
  return Closed{&partition, "more_cpus",
                text("partition {} would give each task {} for its memory, and {} gives it {}",
                     partition.name, counted(here.cpus_per_task, "CPU"), other.partition->name,
                     other.cpus_per_task)};
}

/// Holds partitions against what the pool gives the job as its user asked.
class Yardstick {
 public:
  Yardstick(const Fit& fit, const Partition& pool)
      : pool_(fit.footprint(pool)),
        memory_(memory_of(pool_, Bound::kLeast)),
        cpus_(std::max(most_cpus(pool_),
                       pool_.on(pool_.fewest_nodes(), Bound::kLeast).total[kCpu])) {}

  [[nodiscard]] std::optional<Closed> objection(const Fit& fit, const Partition& partition) const {
    const Footprint& here = fit.footprint(partition);
    const std::string& pool = pool_.demand().partition->name;
    std::uint64_t cpus = most_cpus(here);
    if (spreads_whole_nodes(pool_.demand())) {
      Demand whole = here.demand();
      whole.takes_whole_nodes = true;
      cpus = most_cpus(Footprint(std::move(whole), here.kinds()));
    }
    if (cpus > cpus_)
      return Closed{&partition, "more_cpus",
                    text("partition {} could give the job {}, and {} gives it {}", partition.name,
                         counted(cpus, "CPU"), pool, cpus_)};
    if (auto closed = by_side_effect(here.demand(), pool_.demand())) return closed;
    const Mebibytes memory = memory_of(here, Bound::kLeast);
    if (memory >= memory_) return std::nullopt;
    return Closed{
        &partition, "less_memory",
        text("partition {} could give the job {} of memory, and {} {}; ask for what it needs with "
             "--mem",
             partition.name, format_memory(memory), pool,
             memory_ == UINT64_MAX ? "sets no limit" : "gives it " + format_memory(memory_))};
  }

  /// The pool's default and, for a job on one node, what that comes to there.
  [[nodiscard]] std::vector<DefaultMemory> memories() const {
    const MemoryDefaults& defaults = pool_.demand().partition->memory;
    std::vector<DefaultMemory> all{{defaults.per_node, defaults.per_cpu}};
    if (pool_.most_nodes() == 1 && memory_ != UINT64_MAX) add_once(all, DefaultMemory{memory_});
    return all;
  }

  /// Whether the pool gives the job of this fit just the same.
  [[nodiscard]] bool is_kept_by(const Fit& fit) const {
    const Footprint& now = fit.footprint(*pool_.demand().partition);
    return now.demand().cpus_per_task == pool_.demand().cpus_per_task &&
           std::ranges::all_of(std::array{Bound::kLeast, Bound::kMost}, [&](Bound bound) {
             return now.bound(bound).total == pool_.bound(bound).total;
           });
  }

 private:
  const Footprint& pool_;
  Mebibytes memory_;
  std::uint64_t cpus_;
};

/// Slurm's flag for a job that has a memory turns DefMemPerGPU off. A queued job's is not ours to
/// write.
bool may_get_memory(const Fit& fit, const Partitions& list) {
  return !fit.job().resources.asks_for_memory() && fit.job().queued_in.empty() &&
         std::ranges::none_of(list, [&](const Partition* partition) {
           return fit.footprint(*partition).demand().memory_per_gpu != 0;
         });
}

/// The partitions that would have to go if the job had this memory. Nothing if the pool is among
/// them.
std::optional<std::vector<Closed>> closed_with(const DefaultMemory& memory, const Fit& asked,
                                               const Records& records, const Yardstick& yardstick,
                                               const Routed& routed) {
  Job job = asked.job();
  job.resources.routed_memory = memory;
  const Fit fit(asked.site(), job);
  if (!yardstick.is_kept_by(fit)) return std::nullopt;
  const Gates gates(fit, records, routed.qos.value_or(job.qos));
  std::vector<Closed> all;
  for (const Partition* partition : routed.partitions) {
    std::optional<Closed> closed =
        gates.closed(*partition, job.time_limit ? job.time_limit : routed.time_limit);
    if (!closed && !fit.test(*partition, length_of(job, routed)))
      closed = {partition, "less_memory",
                text("partition {} has too few nodes with the memory that {} gives the job, which "
                     "is {}; ask "
                     "for what it needs with --mem",
                     partition->name, routed.pool->name, describe(memory))};
    if (closed && partition == routed.pool) return std::nullopt;
    if (!closed && partition != routed.pool) closed = yardstick.objection(fit, *partition);
    if (closed) all.push_back(std::move(*closed));
  }
  return all;
}

std::vector<Closed> beside_pool(const Fit& fit, const Records& records, const Partitions& named,
                                Routed& routed) {
  std::optional<Yardstick> yardstick;
  std::vector<Closed> best;
  for (const Partition* partition : routed.partitions) {
    if (partition == routed.pool || has(named, partition) ||
        are_alike(fit.footprint(*partition), fit.footprint(*routed.pool)))
      continue;
    if (!yardstick) yardstick.emplace(fit, *routed.pool);
    if (auto closed = yardstick->objection(fit, *partition)) best.push_back(std::move(*closed));
  }
  if (!yardstick || std::ranges::count(best, "less_memory", &Closed::gate) == 0 || !named.empty() ||
      !may_get_memory(fit, routed.partitions))
    return best;
  // An earlier partition is worth more to the job than all the later ones.
  const auto losses = [&](const std::vector<Closed>& closed) {
    std::vector<bool> is_lost;
    for (const Partition* partition : routed.partitions)
      is_lost.push_back(std::ranges::count(closed, partition, &Closed::partition) != 0);
    return is_lost;
  };
  for (const DefaultMemory& memory : yardstick->memories()) {
    auto closed =
        best.empty() ? std::nullopt : closed_with(memory, fit, records, *yardstick, routed);
    if (!closed || losses(*closed) >= losses(best)) continue;
    best = std::move(*closed);
    routed.memory = memory;
  }
  return best;
}

/// Without a pool, the partition that adds least to the job stands in for one.
std::vector<Closed> beside_each_other(const Fit& fit, const Partitions& named,
                                      const Partitions& list) {
  const Partition* plainest = std::ranges::min(list, {}, [&](const Partition* partition) {
    const Demand& demand = fit.footprint(*partition).demand();
    return std::pair(demand.takes_whole_nodes, demand.cpus_per_task);
  });
  std::vector<Closed> all;
  for (const Partition* partition : list) {
    auto closed =
        by_side_effect(fit.footprint(*partition).demand(), fit.footprint(*plainest).demand());
    if (closed && !has(named, partition)) all.push_back(std::move(*closed));
  }
  return all;
}

}  // namespace

std::vector<Closed> keep_size(const Fit& fit, const Records& records, const Partitions& named,
                              Routed& routed) {
  std::vector<Closed> closed = routed.pool != nullptr
                                   ? beside_pool(fit, records, named, routed)
                                   : beside_each_other(fit, named, routed.partitions);
  for (const Closed& one : closed) std::erase(routed.partitions, one.partition);
  // The pool may have gone for its limits. Slurm then says so, as it does without a policy.
  if (routed.partitions.empty()) routed.partitions = {routed.pool};
  return closed;
}

std::string describe(const DefaultMemory& memory) {
  if (memory.per_cpu != 0) return format_memory(memory.per_cpu) + " per CPU";
  return memory.per_node != 0 ? format_memory(memory.per_node) + " per node" : "all of each node's";
}

}  // namespace steward
