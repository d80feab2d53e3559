#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "model/node_table.hpp"
#include "model/user.hpp"

namespace steward {

/// What a job gets that asks for no memory. Zero where no default is set.
struct MemoryDefaults {
  Mebibytes per_node = 0;
  Mebibytes per_cpu = 0;
  Mebibytes per_gpu = 0;
  std::uint64_t cpus_per_gpu = 0;
};

struct Partition {
  std::string name;
  NodeSet nodes;
  std::size_t node_count = 0;
  std::uint64_t cpu_count = 0;
  std::uint64_t most_cpus = 0;  ///< Of any one node; the next likewise.
  Mebibytes most_memory = 0;
  Names groups;    ///< AllowGroups, sorted; empty admits everyone.
  Names accounts;  ///< AllowAccounts, likewise.
  /// The users whom the controller has found in `groups`, sorted. Known only inside it.
  std::optional<std::vector<Uid>> members;
  Minutes max_time = kUnlimited;
  std::optional<Minutes> default_time;
  unsigned tier = 1;
  bool is_default = false;
  bool takes_jobs = true;
  MemoryDefaults memory;
};

/// A snapshot of what slurm.conf, or the running controller, defines.
class Cluster {
 public:
  Cluster(std::shared_ptr<const NodeTable> nodes, std::vector<Partition> partitions,
          bool has_dynamic_nodes = false);

  [[nodiscard]] const NodeTable& nodes() const { return *nodes_; }
  [[nodiscard]] const std::shared_ptr<const NodeTable>& shared_nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Partition>& partitions() const { return partitions_; }
  [[nodiscard]] const Partition* find_partition(std::string_view name) const;
  [[nodiscard]] const Partition* default_partition() const;
  /// Whether nodes may be created later, so that an unknown name need not be a mistake.
  [[nodiscard]] bool has_dynamic_nodes() const { return has_dynamic_nodes_; }

 private:
  std::shared_ptr<const NodeTable> nodes_;
  std::vector<Partition> partitions_;
  ByName<std::size_t> indexes_;
  std::optional<std::size_t> default_;
  bool has_dynamic_nodes_;
};

/// Fills in the node and CPU counts.
void measure(Partition& partition, const NodeTable& nodes);

}  // namespace steward
