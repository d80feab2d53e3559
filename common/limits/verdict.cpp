#include "limits/verdict.hpp"

namespace steward {

void Trace::add(std::string_view step, const NodeSet& nodes) {
  for (TraceStep& known : steps) {
    if (known.rule != step) continue;
    known.nodes |= nodes;
    return;
  }
  steps.push_back({std::string(step), nodes});
}

const NodeSet* Trace::after(std::string_view step) const {
  for (const TraceStep& known : steps) {
    if (known.rule == step) return &known.nodes;
  }
  return nullptr;
}

}  // namespace steward
