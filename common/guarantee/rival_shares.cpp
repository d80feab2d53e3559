// Shares are laid out one after another, which can leave one short although all would fit.

#include <list>
#include <set>

#include "guarantee/layout.hpp"

namespace steward {
namespace {

/// The groups whose pools overlap, also by way of others. Each has them in their order.
std::vector<std::vector<HoldGroup>> rivals_among(const std::vector<HoldGroup>& groups) {
  std::list<std::pair<NodeSet, std::set<std::size_t>>> areas;
  NodeSet seen;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    std::pair<NodeSet, std::set<std::size_t>> joined{groups[i].pool->open, {i}};
    const auto joins = [&](auto& area) {
      if (!area.first.intersects(groups[i].pool->open)) return false;
      joined.first |= area.first;
      if (area.second.size() > joined.second.size()) area.second.swap(joined.second);
      joined.second.merge(area.second);
      return true;
    };
    if (seen.intersects(joined.first)) areas.remove_if(joins);
    seen |= joined.first;
    areas.push_back(std::move(joined));
  }
  std::vector<std::vector<HoldGroup>> all;
  for (const auto& [nodes, places] : areas) {
    std::vector<HoldGroup>& rivals = all.emplace_back();
    for (const std::size_t place : places) rivals.push_back(groups[place]);
  }
  return all;
}

using Holdings = std::map<GuaranteeIndex, Holding>;

/// Takes the groups' holds off the layout. No other group may have any on the same nodes.
Holdings lift(HoldLayout& layout, const std::vector<HoldGroup>& groups) {
  Holdings lifted;
  for (const HoldGroup& group : groups) {
    for (const GuaranteeIndex index : group.members) {
      Holding& holding = layout.holdings[index];
      for (const auto& part : holding.parts) layout.parts.erase(part.first);
      lifted[index] = std::exchange(holding, {.in_use = holding.in_use, .unmet = holding.unmet});
    }
  }
  return lifted;
}

void put_back(HoldLayout& layout, Holdings&& holdings) {
  for (auto& [index, holding] : holdings) {
    for (const auto& [node, part] : holding.parts) {
      Part& sum = layout.parts[node];
      sum = {sum.free + part.free, sum.lent + part.lent};
    }
    layout.holdings[index] = std::move(holding);
  }
}

/// The groups' holdings as they would be with what can be kept astray.
Holdings with_strays(HoldLayout& layout, const std::vector<HoldGroup>& groups) {
  Holdings plain = lift(layout, groups);
  put_back(layout, Holdings(plain));
  keep_stray_shares(layout, groups);
  Holdings strayed = lift(layout, groups);
  put_back(layout, std::move(plain));
  return strayed;
}

/// Whether some guarantee is better off now, and none is worse off. Strays only break a tie.
bool is_better(const Holdings& now, const Holdings& earlier) {
  for (const auto gap : {&Holding::missing, &Holding::lacking}) {
    bool gains = false;
    for (const auto& [index, was] : earlier) {
      const Tres before = (was.*gap)();
      const Tres after = (now.at(index).*gap)();
      if (!before.covers(after)) return false;
      gains = gains || after != before;
    }
    if (gains) return true;
  }
  return false;
}

/// Lays the groups out in other ways while any is short. No guarantee gains at another's cost.
void improve(HoldLayout& layout, const std::vector<HoldGroup>& groups) {
  std::optional<Holdings> best;
  const auto try_again = [&](const auto& hold) {
    if (missing_of(layout, groups).empty()) return;
    if (!best) best = with_strays(layout, groups);
    Holdings earlier = lift(layout, groups);
    hold();
    if (Holdings now = with_strays(layout, groups); is_better(now, *best))
      return void(best = std::move(now));
    lift(layout, groups);
    put_back(layout, std::move(earlier));
  };
  // A group may have taken what only another can use. So those that are short get to go first.
  if (groups.size() > 1) {
    std::vector<HoldGroup> order = groups;
    put_the_short_first(layout, order);
    try_again([&] {
      for (const HoldGroup& group : order) hold_by_kinds(layout, {&group, 1});
    });
  }
  // It may also have taken what is free, where its own borrowers would have done.
  if (groups.size() > 1 && layout.guarantees().widest_lending().is_offered()) {
    try_again([&] {
      layout.holds_only_lent = true;
      hold_by_kinds(layout, groups);
      layout.holds_only_lent = false;
      hold_by_kinds(layout, groups);
    });
  }
  if (missing_of(layout, groups)[kMem] == 0) return;
  try_again([&] {
    layout.spares_a_core = true;
    hold_by_kinds(layout, groups);
    layout.spares_a_core = false;
  });
}

}  // namespace

void hold_shares(HoldLayout& layout, const std::vector<HoldGroup>& groups) {
  hold_by_kinds(layout, groups);
  if (missing_of(layout, groups).empty()) return;
  for (const std::vector<HoldGroup>& rivals : rivals_among(groups)) improve(layout, rivals);
}

}  // namespace steward
