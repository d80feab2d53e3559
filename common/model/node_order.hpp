#pragma once

// An order of nodes, as a list of named criteria. A later criterion decides only where the earlier
// ones tie, and node order decides last. placement/ordering.hpp has the lists in use.

#include "model/node_table.hpp"

namespace steward {

class NodeOrder {
 public:
  struct Criterion {
    std::string_view name;
    NodeSet nodes;                   ///< These come first, or with `is_reversed` last.
    const Column* column = nullptr;  ///< If set, it decides in place of `nodes`: lowest first.
    bool is_reversed = false;
  };

  // A name must be a literal, and a column must outlive the order.
  NodeOrder& prefer(std::string_view name, NodeSet nodes);
  NodeOrder& avoid(std::string_view name, NodeSet nodes);
  /// Nodes without a value come last, in both directions.
  NodeOrder& by(std::string_view name, const Column& column, bool highest_first = false);
  NodeOrder& then(const NodeOrder& more);

  [[nodiscard]] const std::vector<Criterion>& criteria() const { return criteria_; }
  /// The first `count` of `nodes`.
  [[nodiscard]] std::vector<NodeIndex> first(const NodeSet& nodes, std::size_t count) const;
  /// `nodes` in groups that tie on every criterion, best first. Each costs a whole set, so the
  /// group numbered `most` takes all the rest.
  [[nodiscard]] std::vector<NodeSet> ranks(const NodeSet& nodes, std::size_t most = 2048) const;

 private:
  [[nodiscard]] int compare(NodeIndex a, NodeIndex b) const;

  std::vector<Criterion> criteria_;
};

}  // namespace steward
