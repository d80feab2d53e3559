#pragma once

// Makes cons_tres take nodes in an order of ours. Node write lock.

#include "model/node_order.hpp"
#include "placement/order_levels.hpp"

namespace steward {

/// Puts each node's rank above the bits that Slurm uses in its scheduling weight, which cons_tres
/// obeys, for as long as this lives. Slurm sets the weights anew for every job.
class Ranking {
 public:
  static constexpr unsigned kShift = 52;

  Ranking(const NodeOrder& order, const NodeSet& nodes);
  Ranking(const Ranking&) = delete;
  Ranking& operator=(const Ranking&) = delete;
  ~Ranking();

 private:
  NodeSet nodes_;
};

/// Puts a job's order terms in place of the nodes' weights, for as long as this lives. A `Ranking`
/// lies above that, and so do Slurm's own bits: a node that must boot first still comes last.
class Reweighting {
 public:
  explicit Reweighting(const std::vector<NodeLevel>& levels);
  Reweighting(const Reweighting&) = delete;
  Reweighting& operator=(const Reweighting&) = delete;
  ~Reweighting();

 private:
  std::vector<std::pair<NodeIndex, std::uint64_t>> saved_;
};

}  // namespace steward
