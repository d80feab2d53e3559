#include "site/only_for.hpp"

#include "lang/expr_evaluator.hpp"

namespace steward {
namespace {

class NeedFacts final : public expr::Facts {
 public:
  explicit NeedFacts(const Tres& need) : need_(need) {}

  double amount(expr::VariableId id, const expr::Selection& /*at*/) override {
    return static_cast<double>(need_[id == OnlyFor::kCpus   ? kCpu
                                     : id == OnlyFor::kGpus ? kGpu
                                                            : kMem]);
  }

 private:
  const Tres& need_;
};

bool passes(const OnlyFor& only_for, const Tres& need) {
  NeedFacts facts(need);
  return expr::Evaluator(*only_for.program, facts).holds(only_for.test);
}

}  // namespace

Tres need_per_node(const Demand& demand) {
  Tres need = demand.of_fullest_node(demand.widest);
  // A job that asks for a part of a GPU needs a node with one.
  if (need[kGpu] == 0 && demand.shares_gpus()) need[kGpu] = 1;
  return need;
}

std::string describe_need(const Demand& demand, const Tres& need) {
  return text("memory={} cpus={} gpus={}",
              demand.asked->all_memory ? "all" : text("{}M", need[kMem]), need[kCpu], need[kGpu]);
}

NodeSet off_limits(const Site& site, const Demand& demand) {
  const ResourceRequest& asked = *demand.asked;
  const Tres need = need_per_node(demand);
  NodeSet barred;
  for (const Flavor& flavor : site.flavors) {
    const OnlyFor& only_for = flavor.entry->only_for;
    if (only_for.empty()) continue;
    if (!asked.exclusive && !asked.all_memory) {
      if (!passes(only_for, need)) barred |= flavor.nodes;
      continue;
    }
    barred |= flavor.nodes.where([&](NodeIndex node) {
      const auto all = [&](Builtin row) {
        return static_cast<std::uint64_t>(site.nodes().column(row)[node]);
      };
      Tres there = need;
      if (asked.exclusive) there[kCpu] = all(kCpus);
      there[kMem] = asked.all_memory ? all(kMemory) : demand.memory_with(there[kCpu], there[kGpu]);
      return !passes(only_for, there);
    });
  }
  return barred;
}

}  // namespace steward
