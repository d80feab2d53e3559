#include "model/topology.hpp"

namespace steward {
namespace {

/// The switches, base blocks, rings or tori, in their order.
std::vector<NodeSet> units_in(std::string_view printed, const NodeTable& table) {
  std::vector<NodeSet> units;
  for (const std::string_view line : split(printed, '\n')) {
    if (!line.starts_with("BlockName=") && !line.starts_with("SwitchName=") &&
        !line.starts_with("RingName=") && !line.starts_with("TorusName=")) {
      continue;
    }
    for (const std::string_view word : split(line, ' ')) {
      if (word.starts_with("Nodes="))
        units.push_back(
            table.search(word.substr(word.find('=') + 1)).value_or(NodeTable::Found()).nodes);
    }
  }
  return units;
}

/// Without those that lie within another, as a switch does within the one above it.
std::vector<NodeSet> outermost(std::vector<NodeSet> units) {
  std::ranges::stable_sort(units, std::greater(), &NodeSet::size);
  NodeSet seen;
  for (NodeSet& unit : units) seen |= unit -= seen;
  std::erase_if(units, [](const NodeSet& unit) { return unit.empty(); });
  return units;
}

}  // namespace

Topology topology_of(const Cluster& cluster, const PrintTopology& print) {
  std::map<std::string, NodeSet> users;
  for (const Partition& partition : cluster.partitions())
    users[partition.settings[inherited_index("Topology")].value] |= partition.nodes;
  const NodeSet& all = cluster.nodes().all();
  std::vector<NodeSet> islands{all};
  std::vector<NodeSet> blocks;
  for (const auto& [name, nodes] : users) {
    const std::string printed = print(name);
    std::vector<NodeSet> units = units_in(printed, cluster.nodes());
    if (units.empty()) continue;
    if (printed.starts_with("BlockName=")) {
      // Each topology's runs are aligned with its own first block.
      const std::size_t run = std::bit_ceil(units.size());
      blocks.resize(divide_up(blocks.size(), run) * run);
      blocks.insert(blocks.end(), units.begin(), units.end());
    }
    units = outermost(std::move(units));
    std::vector<NodeSet> finer;
    for (const NodeSet& island : islands) {
      finer.push_back(island - nodes);
      for (const NodeSet& unit : units) finer.push_back(island & nodes & unit);
    }
    std::erase_if(finer, [](const NodeSet& island) { return island.empty(); });
    islands = std::move(finer);
  }
  if (islands.size() == 1 && islands.front() == all) return {};
  std::ranges::sort(islands, {}, [](const NodeSet& island) { return island.first(1).indexes(); });
  return {std::move(islands), std::move(blocks)};
}

}  // namespace steward
