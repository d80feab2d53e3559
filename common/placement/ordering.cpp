#include "placement/ordering.hpp"

#include <cmath>

namespace steward {
namespace {

/// The members' own nodes, then each parent's, and last those that are everyone's.
std::vector<NodeSet> by_distance(const Site& site, const std::vector<Membership>& memberships) {
  std::vector<NodeSet> rings;
  for (const Membership& membership : memberships) {
    std::size_t distance = site.owners[membership.owner].is_public() ? rings.size() : 0;
    for (std::optional owner = membership.owner; owner;
         owner = site.owners[*owner].entry->parent, ++distance) {
      if (distance >= rings.size()) rings.resize(distance + 1);
      rings[distance] |= site.owners[*owner].nodes;
    }
  }
  // Someone in a parent's group as well still starts on the child's nodes.
  for (std::size_t near = 0; near < rings.size(); ++near) {
    for (std::size_t far = near + 1; far < rings.size(); ++far) rings[near] -= rings[far];
  }
  return rings;
}

/// What a `NodeOrder` of one column gives, in one pass that mostly compares a single number: a
/// reservation takes a few of many thousand nodes.
std::vector<NodeIndex> first_by(const Order& term, const NodeSet& nodes, std::size_t count) {
  std::vector<std::pair<double, NodeIndex>> best;  // A heap, with the worst on top.
  nodes.for_each([&](NodeIndex node) {
    const double value = term.highest_first ? -(*term.column)[node] : (*term.column)[node];
    const double key = std::isnan(value) ? HUGE_VAL : value;
    if (best.size() == count) {
      if (count == 0 || key >= best.front().first) return;
      std::ranges::pop_heap(best);
      best.pop_back();
    }
    best.emplace_back(key, node);
    std::ranges::push_heap(best);
  });
  std::ranges::sort_heap(best);
  std::vector<NodeIndex> first(best.size());
  std::ranges::transform(best, first.begin(), [](const auto& entry) { return entry.second; });
  return first;
}

}  // namespace

std::vector<NodeIndex> in_order(const Catalog& catalog, const Filter& filter, const NodeSet& nodes,
                                std::size_t count) {
  const NodeSet known = nodes & catalog.nodes().all();
  if (filter.orders.empty()) return first_by({&catalog.nodes().column(kWeight)}, known, count);
  if (filter.orders.size() == 1) return first_by(filter.orders.front(), known, count);
  NodeOrder order;
  for (const Order& term : filter.orders) order.by("order term", *term.column, term.highest_first);
  return order.first(known, count);
}

NodeOrder job_order(const Site& site, const JobPreferences& job) {
  NodeOrder order;
  order.avoid("held for others", job.held_for_others)
      .prefer("only_for", job.meant_for_it)
      .prefer("used by its holder", job.used_by_holder);
  for (NodeSet& ring : by_distance(site, job.memberships)) order.prefer("owner", std::move(ring));
  order.prefer("counts for its holder", job.counts_for_holder);
  return order;
}

}  // namespace steward
