#include "site/only_for.hpp"

#include "lang/expr_evaluator.hpp"

namespace steward {
namespace {

/// What the job would have on one node.
class NeedFacts final : public expr::Facts {
 public:
  NeedFacts(const NodeNeed& need, double node_cpus, double node_memory) {
    const double cpus = need.all_cpus ? node_cpus : static_cast<double>(need.cpus);
    const double memory =
        std::max(static_cast<double>(need.memory), cpus * static_cast<double>(need.memory_per_cpu));
    amounts_[OnlyFor::kCpus] = cpus;
    amounts_[OnlyFor::kMemory] = need.all_memory ? node_memory : memory;
    amounts_[OnlyFor::kGpus] = static_cast<double>(need.gpus);
  }

  double amount(expr::VariableId id, const expr::Selection& /*at*/) override {
    return amounts_[id];
  }

 private:
  std::array<double, 3> amounts_{};
};

bool passes(const OnlyFor& only_for, const NodeNeed& need, double node_cpus, double node_memory) {
  NeedFacts facts(need, node_cpus, node_memory);
  return expr::Evaluator(*only_for.program, facts).holds(only_for.test);
}

}  // namespace

NodeSet off_limits(const Site& site, const NodeNeed& need) {
  NodeSet barred;
  for (const Flavor& flavor : site.flavors) {
    const OnlyFor& only_for = flavor.entry->only_for;
    if (only_for.empty()) continue;
    if (need.all_cpus || need.all_memory) {
      barred |= flavor.nodes.where([&](NodeIndex node) {
        return !passes(only_for, need, site.nodes().column(kCpus)[node],
                       site.nodes().column(kMemory)[node]);
      });
    } else if (!passes(only_for, need, 0, 0)) {
      barred |= flavor.nodes;
    }
  }
  return barred;
}

}  // namespace steward
