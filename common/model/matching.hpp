#pragma once

#include <cstddef>
#include <vector>

#include "model/node_set.hpp"

namespace steward {

/// Gives each demand distinct nodes from its pool, as many as any assignment could.
///
/// Nodes are offered in batches, best first. A later batch is used only for what the earlier
/// ones cannot cover, and where nodes are short the earlier demands are served first.
class Matching {
 public:
  struct Demand {
    const NodeSet* pool;  ///< Must outlive the matching.
    std::size_t count;
  };
  /// Which nodes of a batch to take where there is a choice.
  enum class From { kFront, kBack };

  Matching(const std::vector<Demand>& demands, From from);

  void offer(const NodeSet& nodes);

  [[nodiscard]] const NodeSet& taken(std::size_t demand) const { return slots_[demand].taken; }
  [[nodiscard]] std::size_t missing(std::size_t demand) const { return slots_[demand].missing; }
  [[nodiscard]] std::size_t missing() const { return missing_; }
  [[nodiscard]] const NodeSet& taken() const { return taken_; }

  /// The demands that compete with a short one for the same nodes, itself included.
  [[nodiscard]] std::vector<std::size_t> rivals(std::size_t demand) const;

 private:
  struct Slot {
    const NodeSet* pool;
    std::size_t missing;
    NodeSet taken;
  };
  struct Step {
    std::size_t demand;
    std::size_t previous;  ///< The step whose demand wants this one's nodes.
  };

  [[nodiscard]] std::vector<Step> search(std::size_t demand, const NodeSet& dead) const;
  void give(std::size_t demand, const NodeSet& nodes);
  void shift_along(const std::vector<Step>& steps);
  [[nodiscard]] NodeSet choose(const NodeSet& nodes, std::size_t count) const;

  std::vector<Slot> slots_;
  From from_;
  std::size_t missing_ = 0;
  NodeSet free_;
  NodeSet taken_;
  std::vector<std::uint32_t> takers_;  ///< By node: the demand that has it, if there are several.
};

}  // namespace steward
