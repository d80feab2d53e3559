#include "model/node_order.hpp"

#include <cmath>

namespace steward {
namespace {

double key_of(const NodeOrder::Criterion& criterion, NodeIndex node) {
  if (criterion.column == nullptr)
    return criterion.nodes.contains(node) == criterion.is_reversed ? 1 : 0;
  const double value = (*criterion.column)[node];
  if (std::isnan(value)) return HUGE_VAL;
  return criterion.is_reversed ? -value : value;
}

}  // namespace

NodeOrder& NodeOrder::prefer(std::string_view name, NodeSet nodes) {
  if (!nodes.empty()) criteria_.push_back({name, std::move(nodes), nullptr, false});
  return *this;
}

NodeOrder& NodeOrder::avoid(std::string_view name, NodeSet nodes) {
  if (!nodes.empty()) criteria_.push_back({name, std::move(nodes), nullptr, true});
  return *this;
}

NodeOrder& NodeOrder::by(std::string_view name, const Column& column, bool highest_first) {
  criteria_.push_back({name, {}, &column, highest_first});
  return *this;
}

NodeOrder& NodeOrder::then(const NodeOrder& more) {
  criteria_.insert(criteria_.end(), more.criteria_.begin(), more.criteria_.end());
  return *this;
}

int NodeOrder::compare(NodeIndex a, NodeIndex b) const {
  for (const Criterion& criterion : criteria_) {
    const double first = key_of(criterion, a);
    const double second = key_of(criterion, b);
    if (first != second) return first < second ? -1 : 1;
  }
  return 0;
}

std::vector<NodeIndex> NodeOrder::first(const NodeSet& nodes, std::size_t count) const {
  const auto before = [&](NodeIndex a, NodeIndex b) {
    const int order = compare(a, b);
    return order != 0 ? order < 0 : a < b;
  };
  std::vector<NodeIndex> ordered = nodes.indexes();
  if (count < ordered.size()) {
    std::nth_element(ordered.begin(), ordered.begin() + static_cast<std::ptrdiff_t>(count),
                     ordered.end(), before);
    ordered.resize(count);
  }
  std::sort(ordered.begin(), ordered.end(), before);
  return ordered;
}

std::vector<NodeSet> NodeOrder::ranks(const NodeSet& nodes, std::size_t most) const {
  // Sets split whole words at a time, so an order without a column never visits a single node.
  std::vector<NodeSet> groups{nodes};
  auto criterion = criteria_.begin();
  for (; criterion != criteria_.end() && criterion->column == nullptr; ++criterion) {
    std::vector<NodeSet> split;
    for (const NodeSet& group : groups) {
      std::array halves{group & criterion->nodes, group - criterion->nodes};
      if (criterion->is_reversed) std::swap(halves[0], halves[1]);
      for (NodeSet& half : halves) {
        if (!half.empty()) split.push_back(std::move(half));
      }
    }
    groups = std::move(split);
  }
  if (criterion == criteria_.end() && groups.size() <= most) return groups;
  groups.clear();
  std::optional<NodeIndex> previous;
  for (const NodeIndex node : first(nodes, nodes.size())) {
    if (!previous || (groups.size() < most && compare(*previous, node) != 0)) groups.emplace_back();
    groups.back().insert(node);
    previous = node;
  }
  return groups;
}

}  // namespace steward
