#pragma once

#include <optional>
#include <vector>

#include "model/node_set.hpp"
#include "policy/policy.hpp"

namespace steward {

struct Guarantee {
  std::size_t count = 0;
  NodeSet pool;  ///< The nodes that it may be kept on.
  std::optional<Minutes> lend_up_to;

  [[nodiscard]] bool lends_to(Minutes length) const { return lend_up_to && length <= *lend_up_to; }
};

/// Who wants nodes, and for how long at most.
struct Claim {
  Holder holder = kNoHolder;
  Minutes length = kUnlimited;
};

/// The most of `candidates` that a job could have on an empty, healthy cluster.
NodeSet attainable(const std::vector<Guarantee>& guarantees, const Claim& claim,
                   const NodeSet& candidates);

}  // namespace steward
