#pragma once

#include "guarantee/holdings.hpp"
#include "site/site.hpp"

namespace steward {

/// Which nodes a job should take first, within one partition. Lower ranks come first; a node's own
/// weight decides within a rank.
class Preference {
 public:
  static constexpr unsigned kRankBits = 11;

  /// Nodes that are held for someone else come last of all.
  void avoid(NodeSet nodes) { avoided_ = std::move(nodes); }
  /// A job that passes an `only_for` goes to those nodes.
  void seek(NodeSet nodes) { sought_ = std::move(nodes); }
  /// A holder fills its own nodes before it takes more, and takes those that count for it.
  void pack(const Holding& holding, const Guarantee& guarantee);
  /// Own nodes, then each parent's, then a stranger's.
  void follow(const Site& site, const std::vector<Membership>& memberships);

  [[nodiscard]] bool is_indifferent() const;
  [[nodiscard]] std::uint64_t rank(NodeIndex node) const;

 private:
  NodeSet avoided_;
  NodeSet sought_;
  NodeSet used_;
  const NodeSet* pool_ = nullptr;
  std::vector<NodeSet> by_distance_;
};

}  // namespace steward
