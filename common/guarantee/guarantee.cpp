#include "guarantee/guarantee.hpp"

#include "model/matching.hpp"

namespace steward {

NodeSet attainable(const std::vector<Guarantee>& guarantees, const Claim& claim,
                   const NodeSet& candidates) {
  std::vector<Matching::Demand> demands;
  NodeSet pools;
  for (Holder holder = 0; holder < guarantees.size(); ++holder) {
    const Guarantee& guarantee = guarantees[holder];
    if (holder == claim.holder || guarantee.lends_to(claim.length)) continue;
    demands.push_back({&guarantee.pool, guarantee.count});
    pools |= guarantee.pool;
  }
  Matching others(demands, Matching::From::kBack);
  others.offer(pools - candidates);
  others.offer(candidates);
  return candidates - others.taken();
}

}  // namespace steward
