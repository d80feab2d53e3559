#include "slurm/configured.hpp"

#include "base/slurm_syntax.hpp"
#include "slurm/partitions.hpp"
#include "slurm/records.hpp"

#pragma weak slurm_conf

namespace steward {
namespace {

Names hosts_in(const char* hostlist) {
  return slurm_expand_hosts(std::string(view(hostlist))).value_or(Names());
}

std::shared_ptr<const NodeTable> configured_nodes() {
  slurm_conf_node_t** lines = nullptr;
  const int count = slurm_conf_nodename_array(&lines);
  // The controller keeps its nodes in hostlist order, whatever the order of the lines.
  ByName<NodeFacts> facts;
  Names names;
  for (int i = 0; i < count; ++i) {
    const slurm_conf_node_t& line = *lines[i];
    const NodeFacts shared = facts_of(line, line.feature);
    for (const std::string& name : hosts_in(line.nodenames)) {
      if (facts.emplace(name, shared).second) names.push_back(name);
    }
  }
  auto table = std::make_shared<NodeTable>();
  table->reserve(names.size());
  NodeIndex index = 0;
  for (const std::string& name : hosts_in(slurm_compress_hosts(names).c_str()))
    table->add(index++, name, facts.at(name));
  return table;
}

NodeSet nodes_named(const NodeTable& table, const char* hostlist, const ByName<NodeSet>& sets) {
  if (same_word(view(hostlist), "ALL")) return table.all();
  NodeSet nodes;
  for (const std::string& name : hosts_in(hostlist)) {
    if (const auto node = table.find(name)) nodes.insert(*node);
    if (const NodeSet* set = lookup(sets, name)) nodes |= *set;
  }
  return nodes;
}

ByName<NodeSet> node_sets(const NodeTable& table) {
  slurm_conf_nodeset_t** lines = nullptr;
  const int count = slurm_conf_nodeset_array(&lines);
  ByName<NodeSet> sets;
  for (int i = 0; i < count; ++i) {
    NodeSet nodes = nodes_named(table, lines[i]->nodes, {});
    if (const NodeSet* featured = lookup(table.features(), view(lines[i]->feature)))
      nodes |= *featured;
    sets[lines[i]->name] = nodes;
  }
  return sets;
}

}  // namespace

std::shared_ptr<const Cluster> configured_cluster() {
  const std::shared_ptr<const NodeTable> nodes = configured_nodes();
  const ByName<NodeSet> sets = node_sets(*nodes);
  slurm_conf_partition_t** lines = nullptr;
  const int count = slurm_conf_partition_array(&lines);
  std::vector<Partition> partitions;
  for (int i = 0; i < count; ++i) {
    const slurm_conf_partition_t& line = *lines[i];
    partitions.push_back(partition_of(partition_fields(line, slurm_conf),
                                      nodes_named(*nodes, line.nodes, sets), slurm_conf));
    if (!line.default_flag) continue;
    for (Partition& partition : partitions) partition.is_default = &partition == &partitions.back();
  }
  return std::make_shared<Cluster>(nodes, std::move(partitions),
                                   given(slurm_conf.max_node_cnt) > nodes->all().size(),
                                   settings_of(slurm_conf));
}

}  // namespace steward
