#include "guarantee/holdings.hpp"

#include <algorithm>
#include <numeric>

namespace steward {
namespace {

/// The nodes that end last stay the holder's, so the others can be planned for other jobs.
NodeSet latest_ending(NodeSet nodes, std::size_t count, const Ledger& ledger) {
  if (nodes.size() <= count) return nodes;
  std::vector<NodeIndex> order = nodes.indexes();
  const auto cut = order.begin() + static_cast<std::ptrdiff_t>(count);
  std::nth_element(order.begin(), cut, order.end(), [&](NodeIndex a, NodeIndex b) {
    return std::pair(ledger.end(a), a) > std::pair(ledger.end(b), b);
  });
  std::for_each(cut, order.end(), [&](NodeIndex node) { nodes.erase(node); });
  return nodes;
}

}  // namespace

Holdings::Holdings(const std::vector<Guarantee>& guarantees, const Ledger& ledger,
                   const Health& health, const std::vector<bool>& waiting)
    : guarantees_(&guarantees), holdings_(guarantees.size()), idle_(health.usable - ledger.busy()) {
  for (Holder holder = 0; holder < guarantees.size(); ++holder) {
    const Guarantee& guarantee = guarantees[holder];
    Holding& holding = holdings_[holder];
    holding.used = latest_ending((ledger.alone(holder) & guarantee.pool) - health.reserved,
                                 guarantee.count, ledger);
    holding.unmet = guarantee.count - holding.used.size();
    homes_ |= holding.used;
  }
  // Where idle nodes are too few, those go without who agreed to wait the longest.
  std::vector<Holder> order(guarantees.size());
  std::iota(order.begin(), order.end(), 0);
  const auto rank = [&](Holder h) { return std::tuple(guarantees[h].lend_up_to, !waiting[h], h); };
  std::sort(order.begin(), order.end(), [&](Holder a, Holder b) { return rank(a) < rank(b); });
  hold_idle_nodes(order, health.hindered);
  await_busy_nodes(order, ledger, health.usable);
  decide_who_lends(waiting);
}

void Holdings::hold_idle_nodes(const std::vector<Holder>& order, const NodeSet& hindered) {
  std::vector<Matching::Demand> demands;
  demands.reserve(order.size());
  for (const Holder holder : order)
    demands.push_back({&(*guarantees_)[holder].pool, holdings_[holder].unmet});
  Matching matching(demands, Matching::From::kBack);
  matching.offer(idle_ - hindered);
  matching.offer(idle_ & hindered);
  if (matching.missing() > 0 && idle_.intersects(hindered)) {
    matching =
        Matching(demands, Matching::From::kBack);  // In one batch, the order decides who is short.
    matching.offer(idle_);
  }
  for (std::size_t i = 0; i < order.size(); ++i) holdings_[order[i]].held = matching.taken(i);
  homes_ |= matching.taken();
}

void Holdings::await_busy_nodes(const std::vector<Holder>& order, const Ledger& ledger,
                                const NodeSet& usable) {
  std::vector<NodeIndex> soonest;
  bool is_sorted = false;
  for (const Holder holder : order) {
    const Guarantee& guarantee = (*guarantees_)[holder];
    Holding& holding = holdings_[holder];
    holding.room = holding.unmet;
    std::size_t missing = holding.unmet - holding.held.size();
    if (missing == 0) continue;
    if (!std::exchange(is_sorted, true)) {
      soonest = ((ledger.busy() & usable) - homes_).indexes();
      std::sort(soonest.begin(), soonest.end(), [&](NodeIndex a, NodeIndex b) {
        return std::pair(ledger.end(a), a) < std::pair(ledger.end(b), b);
      });
    }
    const auto take = [&](NodeSet& into, bool borrowed_only) {
      for (auto node = soonest.begin(); node != soonest.end() && missing > 0; ++node) {
        if (homes_.contains(*node) || !guarantee.pool.contains(*node)) continue;
        if (borrowed_only && !guarantee.lends_to(ledger.longest(*node))) continue;
        into.insert(*node);
        homes_.insert(*node);
        --missing;
      }
    };
    if (guarantee.lend_up_to) take(holding.lent, true);
    take(holding.awaited, false);
    holding.room -=
        holding.lent.size();  // A lender waits for its own nodes, and takes nobody else's.
  }
}

void Holdings::decide_who_lends(const std::vector<bool>& waiting) {
  NodeSet wanted;  // Whatever is lent here could have served a holder that waits.
  for (Holder holder = 0; holder < holdings_.size(); ++holder) {
    if (waiting[holder] && holdings_[holder].held.size() < holdings_[holder].unmet) {
      wanted |= (*guarantees_)[holder].pool;
    }
  }
  for (Holder holder = 0; holder < holdings_.size(); ++holder) {
    const Guarantee& guarantee = (*guarantees_)[holder];
    holdings_[holder].lends =
        guarantee.lend_up_to && !waiting[holder] && !guarantee.pool.intersects(wanted);
    if (holdings_[holder].lends) lenders_.push_back(holder);
  }
}

NodeSet Holdings::home(Holder holder) const {
  if (holder == kNoHolder) return {};
  const Holding& holding = holdings_[holder];
  return holding.used | holding.held | holding.lent | holding.awaited;
}

bool Holdings::yields_to(Holder holder, const Claim& claim) const {
  return holder == claim.holder ||
         (holdings_[holder].lends && (*guarantees_)[holder].lends_to(claim.length));
}

NodeSet Holdings::barred(const Claim& claim) const {
  NodeSet nodes = homes_;
  if (claim.holder != kNoHolder) nodes -= home(claim.holder);
  for (const Holder lender : lenders_) {
    if (!yields_to(lender, claim)) continue;
    nodes -= holdings_[lender].held;
    nodes -= holdings_[lender].lent;
  }
  return nodes;
}

bool Holdings::can_swap(const Claim& claim) const {
  return (claim.holder != kNoHolder && holdings_[claim.holder].room > 0) ||
         !barred(claim).includes(idle_);
}

bool Holdings::is_within_guarantee(const Claim& claim, const NodeSet& nodes) const {
  if (claim.holder == kNoHolder) return false;
  const Holding& holding = holdings_[claim.holder];
  const NodeSet fresh = nodes - holding.used;
  return idle_.includes(fresh) && (*guarantees_)[claim.holder].pool.includes(fresh) &&
         fresh.size() <= holding.room;
}

Matching Holdings::others(const Claim& claim) const {
  std::vector<Matching::Demand> demands;
  for (Holder holder = 0; holder < holdings_.size(); ++holder) {
    if (holdings_[holder].unmet > 0 && !yields_to(holder, claim)) {
      demands.push_back({&(*guarantees_)[holder].pool, holdings_[holder].unmet});
    }
  }
  return {demands, Matching::From::kBack};
}

bool Holdings::permits(const Claim& claim, const NodeSet& nodes) const {
  if (is_within_guarantee(claim, nodes)) return true;
  if ((nodes - idle_).intersects(barred(claim))) return false;
  // The job may have idle nodes that the others could not put to use, even all together.
  Matching matching = others(claim);
  matching.offer(idle_ - nodes);
  const std::size_t missing = matching.missing();
  matching.offer(idle_ & nodes);
  return matching.missing() == missing;
}

NodeSet Holdings::barred_around(const Claim& claim, const NodeSet& wanted) const {
  Matching matching = others(claim);
  matching.offer(idle_ - wanted);
  matching.offer(idle_ & wanted);
  return (barred(claim) - idle_) | matching.taken();
}

}  // namespace steward
