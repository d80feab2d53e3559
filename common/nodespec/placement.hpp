#pragma once

#include <string>
#include <vector>

#include "nodes/matching.hpp"
#include "nodespec/node_spec.hpp"

namespace steward {

/// A node spec with the nodes that fit each part.
class Placement {
 public:
  static Result<Placement> of(const Catalog& catalog, std::string_view spec);

  [[nodiscard]] const NodeSpec& spec() const { return spec_; }
  [[nodiscard]] const NodeSet& pool(std::size_t part) const { return pools_[part]; }

  /// An empty matching of the parts, valid while this placement is.
  [[nodiscard]] Matching matching() const;

  /// The parts' nodes among `nodes`, or which part is short and what exists.
  [[nodiscard]] Result<std::vector<NodeSet>> assign(const NodeTable& table,
                                                    const NodeSet& nodes) const;

 private:
  Placement(NodeSpec spec, std::vector<NodeSet> pools)
      : spec_(std::move(spec)), pools_(std::move(pools)) {}

  NodeSpec spec_;
  std::vector<NodeSet> pools_;
};

/// Offers `nodes` in batches of equal key, lowest first, until nothing is missing.
template <typename Key>
void offer_by(Matching& matching, const NodeSet& nodes, Key key) {
  std::vector<NodeIndex> order = nodes.indexes();
  std::sort(order.begin(), order.end(), [&](NodeIndex a, NodeIndex b) { return key(a) < key(b); });
  for (std::size_t i = 0; i < order.size() && matching.missing() > 0;) {
    NodeSet batch;
    const auto level = key(order[i]);
    for (; i < order.size() && key(order[i]) == level; ++i) batch.insert(order[i]);
    matching.offer(batch);
  }
}

/// The `NAME=value` lines that tell a job which nodes each part got.
Names part_environment(const NodeTable& table, const NodeSpec& spec,
                       const std::vector<NodeSet>& parts);

}  // namespace steward
