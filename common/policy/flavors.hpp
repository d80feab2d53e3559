#pragma once

#include "lang/expr_program.hpp"
#include "policy/entry.hpp"

namespace steward {

/// A test of what a job needs of one node.
struct OnlyFor {
  enum Need : expr::VariableId { kMemory, kCpus, kGpus };
  std::shared_ptr<const expr::Program> program;  ///< Null if the flavor is for everyone.
  expr::Expression test;

  [[nodiscard]] bool empty() const { return !program; }
};

struct FlavorEntry {
  std::string name;
  Place place;
  Selector nodes;
  OnlyFor only_for;
  std::string only_for_text;
};

struct AttributeEntry {
  struct Value {
    Selector nodes;
    double number = 0;
  };
  std::string name;
  std::vector<Value> values;
};

}  // namespace steward
