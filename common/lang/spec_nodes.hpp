#pragma once

#include <string>
#include <vector>

#include "lang/node_spec.hpp"
#include "model/matching.hpp"
#include "model/node_order.hpp"

namespace steward {

/// A node spec with the nodes that fit each part.
class SpecNodes {
 public:
  static Result<SpecNodes> of(const Catalog& catalog, std::string_view spec);

  [[nodiscard]] const NodeSpec& spec() const { return spec_; }
  [[nodiscard]] const NodeSet& pool(std::size_t part) const { return pools_[part]; }

  /// An empty matching of the parts, valid while this placement is.
  [[nodiscard]] Matching matching() const;

  /// The parts' nodes among `nodes`, or which part is short and what exists.
  [[nodiscard]] Result<std::vector<NodeSet>> assign(const NodeTable& table,
                                                    const NodeSet& nodes) const;

 private:
  SpecNodes(NodeSpec spec, std::vector<NodeSet> pools)
      : spec_(std::move(spec)), pools_(std::move(pools)) {}

  NodeSpec spec_;
  std::vector<NodeSet> pools_;
};

/// Offers `nodes` rank by rank, until nothing is missing.
void offer_in_order(Matching& matching, const NodeSet& nodes, const NodeOrder& order);

/// The `NAME=value` lines that tell a job which nodes each part got.
Names part_environment(const NodeTable& table, const NodeSpec& spec,
                       const std::vector<NodeSet>& parts);

}  // namespace steward
