// Holds whole nodes. Pools overlap, so this is a matching of nodes to groups of guarantees.

#include "guarantee/layout.hpp"
#include "model/matching.hpp"

namespace steward {
namespace {

class NodeHolder {
 public:
  NodeHolder(HoldLayout& layout, std::vector<HoldGroup> groups)
      : layout_(layout), scene_(*layout.scene), groups_(std::move(groups)) {
    for (const auto& entry : layout.parts) divided_.insert(entry.first);
    for (const auto& entry : scene_.health->reserved_cpus) divided_.insert(entry.first);
    divided_ &= layout.open;
    layout.open -= divided_;
  }

  void run() {
    for (const HoldGroup& group : groups_) keep_within_islands(group);
    Matching matching = match_best(demands());
    if (matching.missing() > 0) {
      // In one batch, the groups' order decides who is short.
      sort_by_urgency(groups_);
      std::vector<Matching::Demand> wanted = demands();
      Matching urgent(wanted, Matching::From::kBack);
      urgent.offer(layout_.open);
      for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i].count -= urgent.missing(i);
      matching = match_best(wanted);
    }
    layout_.open -= matching.taken();
    std::vector<NodeSet> taken;
    taken.reserve(groups_.size());
    for (std::size_t i = 0; i < groups_.size(); ++i) taken.push_back(matching.taken(i));
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      if (groups_[i].waits && groups_[i].lending.is_offered()) hasten(i, taken);
    }
    for (std::size_t i = 0; i < groups_.size(); ++i) hand_out(groups_[i], taken[i]);
    layout_.open |= divided_;
  }

 private:
  /// The open nodes that could stand for the group.
  NodeSet supply_of(const HoldGroup& group) {
    const NodeSet& busy = scene_.usage->busy();
    NodeSet supply = (group.pool->open & layout_.open) - busy;
    if (!group.lending.is_offered()) return supply;
    const auto [borrowed, is_new] = borrowed_.try_emplace(group.lending);
    if (is_new) {
      borrowed->second = busy.where([&](NodeIndex node) {
        return scene_.usage->at(node).has_only_borrowers(group.lending) &&
               !layout_.owned.contains(node);
      });
    }
    return supply | (borrowed->second & group.pool->open & layout_.open);
  }

  [[nodiscard]] std::size_t demand_of(const HoldGroup& group) const {
    std::size_t demand = 0;
    for (const GuaranteeIndex index : group.members)
      demand += layout_.holdings[index].missing()[kNode];
    return demand;
  }

  std::vector<Matching::Demand> demands() {
    supplies_.clear();
    supplies_.reserve(groups_.size());
    std::vector<Matching::Demand> all;
    all.reserve(groups_.size());
    for (const HoldGroup& group : groups_)
      all.push_back({&supplies_.emplace_back(supply_of(group)), demand_of(group)});
    return all;
  }

  [[nodiscard]] Matching match_best(const std::vector<Matching::Demand>& demands) const {
    NodeSet all;
    std::size_t lendable = 0;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      all |= supplies_[i];
      if (groups_[i].lending.is_offered()) lendable += demands[i].count;
    }
    Matching matching(demands, Matching::From::kBack);
    for (const NodeSet& nodes : {all - layout_.avoided, all & layout_.avoided}) {
      if (matching.missing() == 0) break;
      // Borrowers count for their lender before an idle node is held. Otherwise every node that
      // frees up would be held and lent again, and never reach the queue's top job.
      const NodeSet borrowed = nodes & scene_.usage->busy();
      matching.offer(latest_ending(borrowed, lendable));
      matching.offer(borrowed);
      const NodeSet ready = nodes - borrowed - scene_.health->hindered;
      for (const NodeSet& tier : layout_.guarantees().heaviest_first())
        matching.offer(ready & tier);
      matching.offer(nodes - borrowed - ready);
    }
    return matching;
  }

  [[nodiscard]] NodeSet latest_ending(const NodeSet& nodes, std::size_t count) const {
    return best_of(nodes, count, [&](NodeIndex node) { return -layout_.end_of(node); });
  }

  template <typename Key>
  static NodeSet best_of(NodeSet nodes, std::size_t count, Key key) {
    std::vector<NodeIndex> order = nodes.indexes();
    if (order.size() <= count) return nodes;
    const auto cut = order.begin() + static_cast<std::ptrdiff_t>(count);
    std::nth_element(order.begin(), cut, order.end(), [&](NodeIndex a, NodeIndex b) {
      return std::pair(key(a), b) < std::pair(key(b), a);
    });
    std::for_each(cut, order.end(), [&](NodeIndex node) { nodes.erase(node); });
    return nodes;
  }

  /// How soon a lender can have a node: idle ones first, then those that it can preempt.
  [[nodiscard]] std::pair<int, UnixTime> delay_of(const HoldGroup& group, NodeIndex node) const {
    const NodeTenants& use = scene_.usage->at(node);
    if (use.tenants.empty()) return {0, layout_.avoided.contains(node) ? 1 : 0};
    return {use.has_only_borrowers({.to = group.lending.to}) ? 1 : 2, use.end};
  }

  /// A lender that waits trades its lent nodes for those that it can have soonest: any that nobody
  /// holds, and the idle ones of lenders that do not wait and could do with a lent one instead.
  void hasten(std::size_t waiter, std::vector<NodeSet>& taken) {
    const HoldGroup& group = groups_[waiter];
    const NodeSet& busy = scene_.usage->busy();
    const NodeSet lent = taken[waiter] & busy;
    if (lent.empty()) return;
    const NodeSet soonest = best_of(lent | (supplies_[waiter] & layout_.open), lent.size(),
                                    [&](NodeIndex node) { return delay_of(group, node); });
    layout_.open = (layout_.open | lent) - soonest;
    taken[waiter] = (taken[waiter] - lent) | soonest;
    for (std::size_t other = 0; other < groups_.size() && taken[waiter].intersects(busy); ++other) {
      if (groups_[other].waits || !groups_[other].lending.is_offered()) continue;
      const NodeSet idle = (taken[other] & supplies_[waiter]) - busy;
      const NodeSet given = latest_ending(taken[waiter] & busy & supplies_[other], idle.size());
      const NodeSet gained = idle.last(given.size());
      taken[waiter] = (taken[waiter] - given) | gained;
      taken[other] = (taken[other] - gained) | given;
    }
  }

  void give(Holding& holding, NodeIndex node) {
    const bool is_lent = scene_.usage->busy().contains(node);
    (is_lent ? holding.lent_nodes : holding.held_nodes).push_back(node);
    ++(is_lent ? holding.lent : holding.held)[kNode];
  }

  void hand_out(const HoldGroup& group, const NodeSet& nodes) {
    std::vector<NodeIndex> order = (nodes & scene_.usage->busy()).indexes();
    (nodes - scene_.usage->busy()).for_each([&](NodeIndex node) { order.push_back(node); });
    for (const GuaranteeIndex index : group.members) {
      Holding& holding = layout_.holdings[index];
      const bool is_stray = has(confined_, index);
      for (std::size_t left = holding.missing()[kNode]; left > 0 && !order.empty(); --left) {
        is_stray ? holding.stray_nodes.push_back(order.back()) : give(holding, order.back());
        order.pop_back();
      }
      holding.stray[kNode] = holding.stray_nodes.size();
    }
  }

  /// Each guarantee takes as few islands as its size calls for, the tightest that will do. Any
  /// other node of it is a stray.
  void keep_within_islands(const HoldGroup& group) {
    const std::vector<NodeSet> islands = layout_.islands_in(*group.pool);
    if (islands.empty()) return;
    const NodeSet supply = supply_of(group);
    std::vector<std::uint64_t> sizes;
    std::multimap<std::pair<bool, std::size_t>, std::vector<NodeIndex>> by_supply;
    const auto file = [&](std::vector<NodeIndex> nodes) {
      const bool is_avoided = !nodes.empty() && layout_.avoided.contains(nodes.back());
      if (!nodes.empty()) by_supply.emplace(std::pair(is_avoided, nodes.size()), std::move(nodes));
    };
    for (auto island = islands.rbegin(); island != islands.rend(); ++island) {
      sizes.push_back(island->size());
      std::vector<NodeIndex> nodes = (*island & supply).indexes();
      // The last are taken first: borrowed nodes, or idle ones once the lender waits.
      std::ranges::stable_sort(nodes, {}, [&](NodeIndex node) {
        return std::pair(!layout_.avoided.contains(node),
                         scene_.usage->busy().contains(node) != group.waits);
      });
      file(std::move(nodes));
    }
    std::ranges::sort(sizes, std::greater());
    for (const GuaranteeIndex index : group.members) {
      Holding& holding = layout_.holdings[index];
      confined_.push_back(index);
      std::vector<std::vector<NodeIndex>> rests;
      std::size_t left = holding.unmet[kNode];
      const NodeSet run = layout_.best_run_of(islands_for(left, sizes), [&](const NodeSet& nodes) {
        return (nodes & supply & layout_.open).size();
      });
      for (auto island = by_supply.begin(); island != by_supply.end();) {
        if (run.contains(island->second.front())) {
          ++island;
        } else {
          rests.push_back(std::move(by_supply.extract(island++).mapped()));
        }
      }
      for (auto size = sizes.begin(); size != sizes.end() && left > 0; ++size) {
        if (by_supply.empty()) break;
        const std::size_t wanted = std::min(left, *size);
        left -= wanted;
        auto island = by_supply.lower_bound({false, wanted});
        while (island != by_supply.end() && island->first.second < wanted) ++island;
        if (island == by_supply.end()) {
          island = std::ranges::max_element(by_supply, {},
                                            [](const auto& one) { return one.first.second; });
        }
        auto& nodes = rests.emplace_back(std::move(by_supply.extract(island).mapped()));
        for (std::size_t taken = 0; taken < wanted && !nodes.empty(); ++taken, nodes.pop_back()) {
          give(holding, nodes.back());
          layout_.open.erase(nodes.back());
        }
      }
      for (std::vector<NodeIndex>& nodes : rests) file(std::move(nodes));
    }
  }

  HoldLayout& layout_;
  const Scene& scene_;
  std::vector<HoldGroup> groups_;
  NodeSet divided_;                ///< Open nodes of which a share or a reservation has a part.
  std::vector<NodeSet> supplies_;  ///< By group.
  std::map<Lending, NodeSet> borrowed_;
  std::vector<GuaranteeIndex> confined_;  ///< Those that have had their choice of islands.
};

}  // namespace

void hold_nodes(HoldLayout& layout, std::vector<HoldGroup> groups) {
  if (groups.empty()) return;
  std::optional<HoldLayout> blank;
  if (groups.size() > 1 && layout.scene->health->topology.islands.size() > 1) blank = layout;
  NodeHolder(layout, groups).run();
  // Islands are chosen one group after another, so a lender may have taken the only idle node.
  if (!blank || !put_the_short_first(layout, groups)) return;
  NodeHolder(*blank, groups).run();
  if (missing_of(*blank, groups)[kNode] < missing_of(layout, groups)[kNode])
    layout = std::move(*blank);
}

}  // namespace steward
