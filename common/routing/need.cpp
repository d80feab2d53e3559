#include "routing/need.hpp"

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

bool passes(const std::vector<NeedTest>& tests, const Need& need, double node_cpus,
            double node_memory) {
  const double cpus = need.all_cpus ? node_cpus : static_cast<double>(need.cpus);
  const double memory = need.all_memory ? node_memory
                                        : std::max(static_cast<double>(need.memory),
                                                   cpus * static_cast<double>(need.memory_per_cpu));
  bool passed = true;
  for (const NeedTest& test : tests) {
    const std::string& name = test.comparison.attribute;
    const double other = name == "cpus" ? cpus : static_cast<double>(need.gpus);
    const bool is_true = holds(test.comparison, name == "memory" ? memory : other);
    passed = test.after_or ? passed || is_true : passed && is_true;
  }
  return passed;
}

}  // namespace

Need need_per_node(const Ask& ask, const MemoryDefaults& defaults) {
  const std::uint64_t spread = share(ask.tasks, ask.max_nodes);
  const std::uint64_t limit =
      ask.tasks == 0 ? ask.tasks_per_node : std::min(ask.tasks, ask.tasks_per_node);
  const std::uint64_t tasks = or_else(ask.max_nodes != 0 && ask.tasks != 0 ? spread : limit, 1);
  Need need;
  need.gpus =
      std::max({ask.gpus_per_node, share(ask.gpus, ask.max_nodes), times(ask.gpus_per_task, tasks),
                times(ask.gpus_per_socket, or_else(ask.sockets_per_node, 1))});
  const std::uint64_t cpus_per_gpu =
      or_else(ask.cpus_per_gpu, ask.cpus_per_task == 0 ? defaults.cpus_per_gpu : 0);
  need.cpus = std::max({times(ask.overcommit ? 1 : tasks, or_else(ask.cpus_per_task, 1)),
                        ask.cpus_per_node, times(need.gpus, cpus_per_gpu)});
  need.all_cpus = ask.exclusive;
  need.all_memory = ask.all_memory;
  const bool is_given = ask.all_memory || ask.memory_per_node != 0 || ask.memory_per_cpu != 0 ||
                        ask.memory_per_gpu != 0;
  need.memory = times(need.gpus, is_given ? ask.memory_per_gpu : defaults.per_gpu);
  if (need.memory == 0) {
    need.memory_per_cpu = is_given ? ask.memory_per_cpu : defaults.per_cpu;
    need.memory = std::max(is_given ? ask.memory_per_node : defaults.per_node,
                           times(need.cpus, need.memory_per_cpu));
  }
  return need;
}

Need need_of_every_node(Ask ask, const MemoryDefaults& defaults) {
  if (ask.max_nodes != 1) {
    if (ask.tasks != 0) ask.tasks_per_node = 0;  // Then it is only a maximum.
    ask.max_nodes = 0;
  }
  return need_per_node(ask, defaults);
}

std::uint64_t total_cpus(const Ask& ask) {
  const std::uint64_t nodes = or_else(ask.min_nodes, 1);
  if (ask.overcommit) return nodes;
  return times(or_else(ask.tasks, times(nodes, or_else(ask.tasks_per_node, 1))),
               or_else(ask.cpus_per_task, 1));
}

std::string describe(const Need& need) {
  return text("memory={} cpus={} gpus={}", need.all_memory ? "all" : text("{}M", need.memory),
              need.cpus, need.gpus);
}

NodeSet off_limits(const Site& site, const Need& need) {
  NodeSet barred;
  for (const Flavor& flavor : site.flavors) {
    const std::vector<NeedTest>& tests = flavor.entry->only_for;
    if (tests.empty()) continue;
    if (need.all_cpus || need.all_memory) {
      barred |= flavor.nodes.where([&](NodeIndex node) {
        return !passes(tests, need, site.nodes().column(kCpus)[node],
                       site.nodes().column(kMemory)[node]);
      });
    } else if (!passes(tests, need, 0, 0)) {
      barred |= flavor.nodes;
    }
  }
  return barred;
}

}  // namespace steward
