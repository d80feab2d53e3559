#include "site/only_for.hpp"

namespace steward {
namespace {

bool passes(const std::vector<NeedTest>& tests, const NodeNeed& need, double node_cpus,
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

NodeSet off_limits(const Site& site, const NodeNeed& need) {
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
