#pragma once

#include "lang/comparison.hpp"
#include "policy/entry.hpp"

namespace steward {

/// One comparison of an `only_for`. They combine from left to right, as in a filter.
struct NeedTest {
  Comparison comparison;
  bool after_or = false;
};

struct FlavorEntry {
  std::string name;
  Place place;
  Selector nodes;
  std::vector<NeedTest> only_for;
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
