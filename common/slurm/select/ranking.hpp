#pragma once

// Makes cons_tres take nodes in an order of ours. Node write lock.

#include "model/node_order.hpp"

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

}  // namespace steward
