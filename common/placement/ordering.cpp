#include "placement/ordering.hpp"

namespace steward {
namespace {

/// The members' own nodes, then each parent's, and last those that are everyone's.
std::vector<NodeSet> by_distance(const Site& site, const std::vector<Membership>& memberships) {
  std::vector<NodeSet> rings;
  for (const Membership& membership : memberships) {
    std::size_t distance = site.owners[membership.owner].members.everyone ? rings.size() : 0;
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

}  // namespace

std::vector<NodeIndex> in_order(const Catalog& catalog, const Filter& filter, const NodeSet& nodes,
                                std::size_t count) {
  NodeOrder order;
  for (const Order& term : filter.orders) order.by("order term", *term.column, term.highest_first);
  if (filter.orders.empty()) order.by("weight", catalog.nodes().column(kWeight));
  return order.first(nodes & catalog.nodes().all(), count);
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
