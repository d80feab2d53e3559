#include "placement/order_levels.hpp"

#include <cmath>

#include "placement/ordering.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostNodesTimesLevels = std::size_t{2048} * 2048;
constexpr std::size_t kFewestLevels = 64;

bool are_tied(const std::vector<Order>& orders, NodeIndex a, NodeIndex b) {
  return std::ranges::all_of(orders, [&](const Order& order) {
    const Column& values = *order.column;
    return values[a] == values[b] || (std::isnan(values[a]) && std::isnan(values[b]));
  });
}

}  // namespace

std::vector<NodeLevel> order_levels(const Catalog& catalog, const Filter& filter,
                                    const NodeSet& nodes) {
  if (nodes.empty()) return {};
  Filter order;
  order.orders = filter.orders;
  order.orders.push_back({&catalog.nodes().column(kWeight), false});
  std::vector<NodeLevel> levels;
  std::uint32_t last = 0;
  for (const NodeIndex node : in_order(catalog, order, nodes, nodes.size())) {
    if (!levels.empty() && !are_tied(order.orders, levels.back().node, node)) ++last;
    levels.push_back({node, last});
  }
  const std::size_t most = std::max(kFewestLevels, kMostNodesTimesLevels / nodes.size());
  if (last < most) return levels;
  const std::size_t exact = most / 2;
  const std::size_t band = (last - exact) / exact + 1;
  for (NodeLevel& entry : levels) {
    if (entry.level > exact)
      entry.level = static_cast<std::uint32_t>(exact + (entry.level - exact) / band);
  }
  return levels;
}

}  // namespace steward
