#pragma once

// A small world for the expression language's tests and its fuzzer: a variable of each kind, and a
// few named values.

#include "lang/expr_evaluator.hpp"

namespace steward::expr {

enum TestVariable : VariableId { kCpus, kTime, kMemory, kBatch, kName, kAccount, kGroups, kQueue };

inline constexpr std::array<Variable, 9> kTestVariables{{
    {"cpus", Type::kNumber},
    {"time", Type::kTime},
    {"memory", Type::kSize, 0, Variable::kZeroMeansAll},
    {"batch", Type::kBoolean},
    {"name", Type::kText},
    {"account", Type::kText, 0, Variable::kLowerCase},
    {"groups", Type::kList},
    {"queue", Type::kText, 1, Variable::kHasItems},
    {"queue.limit", Type::kTime, 1},
}};

struct TestFacts final : Facts {
  double cpus = 4;
  double time = 90;
  double memory = 2048;
  bool has_all_memory = false;
  bool is_batch = true;
  std::string name = "run-7";
  std::string account = "lab";
  Names groups = {"staff", "physics"};
  Names queues = {"xeon24", "gpu"};

  double amount(VariableId id, const Selection& at) override {
    if (id > kQueue) return 60.0 * (at.entry[0] + 1);
    return std::array{cpus, time, memory, is_batch ? 1.0 : 0.0}[id];
  }
  std::string_view text(VariableId id, const Selection& at) override {
    if (id == kQueue) return queues[at.entry[0]];
    return id == kName ? name : account;
  }
  const Names* items(VariableId id, const Selection& /*at*/) override {
    return id == kGroups ? &groups : &queues;
  }
  bool is(Op question, VariableId id) override {
    return question == Op::kZeroIfAll ? has_all_memory : question == Op::kGiven && id == kTime;
  }
  std::size_t entries(std::size_t /*axis*/) override { return queues.size(); }
};

inline Constant table_of(const std::vector<std::pair<std::string, Constant>>& entries) {
  Names keys;
  std::vector<Constant> values;
  for (const auto& [key, value] : entries) {
    keys.push_back(key);
    values.push_back(value);
  }
  return Constant::table(keys, values);
}

inline std::unique_ptr<Program> test_program() {
  const auto of = Constant::guess;
  auto program = std::make_unique<Program>(kTestVariables);
  const auto define = [&](const std::string& name, Constant value) {
    if (!program->define(name, std::move(value))) std::abort();
  };
  define("cores", table_of({{"xeon*", of("40")}, {"xeon24", of("24")}, {"run-?", of("2")}}));
  define("by_count", table_of({{"1", of("100G")}, {"4", of("369G")}}));
  define("limits", table_of({{"gpu", table_of({{"cpus", of("8")}, {"time", of("4h")}})},
                             {"xeon*", table_of({{"cpus", of("24")}, {"time", of("2d")}})}}));
  define("mixed", table_of({{"a", of("4h")}, {"b", of("4G")}}));
  define("admins", Constant::list({of("ada"), of("LAB"), of("run-7")}));
  return program;
}

}  // namespace steward::expr
