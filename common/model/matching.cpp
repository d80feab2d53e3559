#include "model/matching.hpp"

namespace steward {

Matching::Matching(const std::vector<Demand>& demands, From from) : from_(from) {
  slots_.reserve(demands.size());
  for (const Demand& demand : demands) {
    slots_.push_back({demand.pool, demand.count, {}});
    missing_ += demand.count;
  }
}

void Matching::offer(const NodeSet& nodes) {
  if (missing_ == 0) return;
  // Nodes left over from earlier batches are of no use to any demand that is still short.
  free_ = nodes - taken_;
  // A search that fails proves every demand it reached a dead end, for the rest of this batch.
  std::vector<bool> dead(slots_.size());
  for (std::size_t demand = 0; demand < slots_.size(); ++demand) {
    while (slots_[demand].missing > 0 && !dead[demand] && !free_.empty()) {
      std::vector<bool> seen = dead;
      const std::vector<Step> steps = search(demand, seen);
      if (slots_[steps.back().demand].pool->intersects(free_)) {
        shift_along(steps);
      } else {
        dead = std::move(seen);
      }
    }
  }
}

/// Breadth first, from `demand` to one that has a free node. That one, if any, is the last step.
std::vector<Matching::Step> Matching::search(std::size_t demand, std::vector<bool>& seen) const {
  std::vector<Step> steps{{demand, 0}};
  seen[demand] = true;
  if (slots_[demand].pool->intersects(free_)) return steps;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const NodeSet& pool = *slots_[steps[at].demand].pool;
    for (std::size_t other = 0; other < slots_.size(); ++other) {
      if (seen[other] || !pool.intersects(slots_[other].taken)) continue;
      seen[other] = true;
      steps.push_back({other, at});
      if (slots_[other].pool->intersects(free_)) return steps;
    }
  }
  return steps;
}

/// The last demand takes free nodes, and each one hands as many to the demand before it.
void Matching::shift_along(const std::vector<Step>& steps) {
  Slot& wanting = slots_[steps.front().demand];
  Slot& last = slots_[steps.back().demand];
  const auto passable = [&](const Step& step) {
    return slots_[step.demand].taken & *slots_[steps[step.previous].demand].pool;
  };
  std::size_t count = wanting.missing;
  for (std::size_t at = steps.size() - 1; at > 0; at = steps[at].previous) {
    count = std::min(count, passable(steps[at]).size());
  }
  const NodeSet fresh = choose(free_ & *last.pool, count);
  count = fresh.size();
  free_ -= fresh;
  taken_ |= fresh;
  last.taken |= fresh;
  for (std::size_t at = steps.size() - 1; at > 0; at = steps[at].previous) {
    const NodeSet passed = choose(passable(steps[at]), count);
    slots_[steps[at].demand].taken -= passed;
    slots_[steps[steps[at].previous].demand].taken |= passed;
  }
  wanting.missing -= count;
  missing_ -= count;
}

NodeSet Matching::choose(const NodeSet& nodes, std::size_t count) const {
  return from_ == From::kFront ? nodes.first(count) : nodes.last(count);
}

std::vector<std::size_t> Matching::rivals(std::size_t demand) const {
  std::vector<bool> seen(slots_.size());
  std::vector<std::size_t> demands;
  for (const Step& step : search(demand, seen)) demands.push_back(step.demand);
  std::sort(demands.begin(), demands.end());
  return demands;
}

}  // namespace steward
