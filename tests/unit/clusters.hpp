#pragma once

#include "model/hostlist.hpp"
#include "policy/loader.hpp"
#include "site/site.hpp"

// Clusters for the unit tests, the fuzzers and the benchmarks.

namespace steward {

struct NodeLine {
  std::string hosts;
  double weight = 1;
  double memory = 4000;
  double cpus = 4;
  double gpus = 0;
  std::string features = {};
};

inline std::shared_ptr<const NodeTable> table_of(const std::vector<NodeLine>& lines) {
  auto table = std::make_shared<NodeTable>();
  NodeIndex index = 0;
  for (const NodeLine& line : lines) {
    const Names hosts = expand_hostlist(line.hosts).value();
    for (const std::string& host : hosts)
      table->add(index++, host,
                 {{line.weight, line.memory, line.cpus, 1, 0, line.gpus}, line.features});
  }
  return table;
}

inline Partition partition_on(const NodeTable& table, const std::string& name,
                              const std::string& hosts) {
  Partition partition;
  partition.name = name;
  partition.nodes = table.resolve(hosts).value();
  measure(partition, table);
  return partition;
}

/// The site once slurm.conf includes its partitions. Without owners it gets one of all nodes.
inline std::shared_ptr<const Site> site_of(const std::shared_ptr<const NodeTable>& table,
                                           std::string_view yaml, const Roster& roster = {}) {
  const auto policy = std::make_shared<const Policy>(parse_policy(yaml, "steward.yaml").value());
  const auto bare =
      bind_site(policy, std::make_shared<Cluster>(table, std::vector<Partition>()), roster);
  std::vector<Partition> partitions;
  for (const ManagedPartition& managed : bare->managed) partitions.push_back(managed.wanted);
  if (partitions.empty()) {
    partitions.push_back(partition_on(*table, "main", table->hostlist(table->all())));
    partitions.back().is_default = true;
  }
  return bind_site(policy, std::make_shared<Cluster>(table, partitions), roster);
}

/// n1..n8 with weights 80 down to 10; odd nodes have the feature ib.
inline std::shared_ptr<const NodeTable> weighted_nodes() {
  std::vector<NodeLine> lines;
  for (int i = 1; i <= 8; ++i)
    lines.push_back({text("n{}", i), 90.0 - 10 * i, 65536.0 * i, 4.0 * i, i == 8 ? 2.0 : 0,
                     i % 2 == 1 ? "ib" : "eth"});
  return table_of(lines);
}

inline constexpr std::string_view kFaculty = R"(version: 1
owners:
  science:   {groups: [science], nodes: "s[1-2]"}
  physics:   {groups: [physics], nodes: "p[1-2]", parent: science, max_time: 200h}
  chemistry: {groups: [chemistry], nodes: "c[1-2]", parent: science}
classes:
  short:  {max_time: 4h, runs_on: any}
  medium: {max_time: 24h, runs_on: affiliated}
  long:   {max_time: 100h, runs_on: affiliated}
)";

inline std::shared_ptr<const NodeTable> faculty_nodes() {
  return table_of({{"c[1-2],p[1-2],s[1-2]"}});
}

}  // namespace steward
