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
  if (free_.empty()) return;
  // A search that fails proves every demand it reached a dead end, for the rest of this batch.
  NodeSet dead;
  for (std::size_t demand = 0; demand < slots_.size(); ++demand) {
    while (slots_[demand].missing > 0) {
      const std::vector<Step> steps = search(demand, dead);
      if (!slots_[steps.back().demand].pool->intersects(free_)) {
        for (const Step& step : steps) dead |= slots_[step.demand].taken;
        break;
      }
      shift_along(steps);
      if (free_.empty()) return;
    }
  }
}

/// Breadth first, from `demand` to one that has a free node. That one, if any, is the last step.
std::vector<Matching::Step> Matching::search(std::size_t demand, const NodeSet& dead) const {
  std::vector<Step> steps{{demand, 0}};
  if (slots_[demand].pool->intersects(free_)) return steps;
  NodeSet unseen = taken_ - dead - slots_[demand].taken;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const bool is_found = (*slots_[steps[at].demand].pool & unseen).any_of([&](NodeIndex node) {
      if (!unseen.contains(node)) return false;
      const Slot& other = slots_[takers_[node]];
      unseen -= other.taken;
      steps.push_back({takers_[node], at});
      return other.pool->intersects(free_);
    });
    if (is_found) break;
  }
  return steps;
}

void Matching::give(std::size_t demand, const NodeSet& nodes) {
  slots_[demand].taken |= nodes;
  if (slots_.size() == 1) return;
  takers_.resize(std::max(takers_.size(), nodes.words().size() * NodeSet::kWordBits));
  nodes.for_each([&](NodeIndex node) { takers_[node] = static_cast<std::uint32_t>(demand); });
}

/// The last demand takes free nodes, and each one hands as many to the demand before it.
void Matching::shift_along(const std::vector<Step>& steps) {
  Slot& wanting = slots_[steps.front().demand];
  const Slot& last = slots_[steps.back().demand];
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
  give(steps.back().demand, fresh);
  for (std::size_t at = steps.size() - 1; at > 0; at = steps[at].previous) {
    const NodeSet passed = choose(passable(steps[at]), count);
    slots_[steps[at].demand].taken -= passed;
    give(steps[steps[at].previous].demand, passed);
  }
  wanting.missing -= count;
  missing_ -= count;
}

NodeSet Matching::choose(const NodeSet& nodes, std::size_t count) const {
  return from_ == From::kFront ? nodes.first(count) : nodes.last(count);
}

std::vector<std::size_t> Matching::rivals(std::size_t demand) const {
  std::vector<std::size_t> demands;
  for (const Step& step : search(demand, {})) demands.push_back(step.demand);
  std::sort(demands.begin(), demands.end());
  return demands;
}

}  // namespace steward
