#include "slurm/client/sleeping_nodes.hpp"

#include <span>

#include "base/slurm_syntax.hpp"
#include "slurm/records.hpp"

namespace steward {

NodeSet add_sleeping_nodes(NodeTable& table) {
  NodeSet added;
  if constexpr (STEWARD_SLURM_SINCE(23, 11)) return added;
  slurm_conf_node_t** lines = nullptr;
  const auto count = static_cast<std::size_t>(slurm_conf_nodename_array(&lines));
  ByName<NodeFacts> facts;
  Names names;
  for (const slurm_conf_node_t* line : std::span(lines, count)) {
    if (!same_word(view(line->state), "CLOUD")) continue;
    for (const std::string& name : slurm_expand_hosts(line->nodenames).value_or(Names())) {
      if (table.find(name)) continue;
      facts.emplace(name, facts_of(*line, line->feature));
      names.push_back(name);
    }
  }
  if (names.empty()) return added;
  // The controller keeps its nodes in hostlist order, and leaves a gap for each that it hides.
  NodeIndex gap = 0;
  for (const std::string& name : slurm_expand_hosts(slurm_compress_hosts(names)).value_or(names)) {
    while (table.all().contains(gap)) ++gap;
    table.add(gap, name, facts.at(name));
    added.insert(gap);
  }
  return added;
}

}  // namespace steward
