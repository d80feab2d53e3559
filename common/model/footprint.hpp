#pragma once

// The one model of a job's size: the least and the most of each resource that Slurm can give it in
// a partition. tests/judge/footprints.py holds it to the real controller.

#include "model/cluster.hpp"
#include "model/resources.hpp"

namespace steward {

/// One allocation.
struct Size {
  Tres total;    ///< With its nodes.
  Tres fullest;  ///< Of each resource, what the job has on the node where it has most.
  std::uint64_t tasks = 0;
  std::uint64_t tasks_per_node = 0;  ///< The most on any node.
  std::uint64_t cpus_per_task = 0;
  friend bool operator==(const Size&, const Size&) = default;
};

enum class Bound { kLeast, kMost };

/// A request as Slurm completes it in one partition, before it looks at any node.
struct Demand {
  /// It points to the request. `required` counts the nodes that the job names.
  Demand(const ResourceRequest& asked, std::uint64_t required, const Partition& partition,
         const ClusterSettings& settings);

  [[nodiscard]] std::uint64_t tasks_on(std::uint64_t nodes) const;
  /// What it asks for on that many nodes, before its CPUs are rounded up to cores or nodes. Memory
  /// is zero if it takes all.
  [[nodiscard]] Tres total_on(std::uint64_t nodes) const;
  /// Likewise, the least that its fullest node must give.
  [[nodiscard]] Tres of_fullest_node(std::uint64_t nodes) const;

  const ResourceRequest* asked;
  const Partition* partition;
  const ClusterSettings* settings;
  std::uint64_t fewest = 1;  ///< Nodes, however large and free they are; the next likewise.
  std::uint64_t widest = 1;
  std::uint64_t tasks = 0;  ///< Zero if they follow from the nodes.
  std::uint64_t tasks_per_node = 0;
  std::uint64_t cpus = 0;
  std::uint64_t cpus_per_task = 1;
  std::uint64_t cpus_per_node = 1;
  std::uint64_t cpus_per_gpu = 0;
  Tres gres = {};
  Tres each = {};  ///< The least that every node must give, with the GRES that it asks for there.
  // At most one of the three is set. With none, the job takes all the memory of its nodes.
  Mebibytes memory_per_node = 0;
  Mebibytes memory_per_cpu = 0;
  Mebibytes memory_per_gpu = 0;
  bool takes_whole_nodes = false;
  bool has_added_cpus = false;  ///< For its memory. Slurm spreads those without regard to tasks.

  [[nodiscard]] bool takes_all_memory() const {
    return (memory_per_node | memory_per_cpu | memory_per_gpu) == 0;
  }
  [[nodiscard]] bool shares_gpus() const {
    return (each[Resource("shard")] | each[Resource("mps")]) != 0;
  }
  /// Its sockets, cores and threads, multiplied. With --overcommit, Slurm looks for so many CPUs.
  [[nodiscard]] std::uint64_t layout() const;
  [[nodiscard]] Mebibytes memory_with(std::uint64_t cpus, std::uint64_t gpus) const;
};

/// It points to the kinds of node that the job may use, whether or not they suit it.
class Footprint {
 public:
  Footprint(Demand demand, std::span<const KindCount> kinds);

  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] std::span<const KindCount> kinds() const { return kinds_; }
  /// Whether the nodes would hold the job if they were all idle. If not, the sizes below are those
  /// that it would have on larger or more nodes.
  [[nodiscard]] bool is_possible() const { return is_possible_; }
  /// Whether such a node could be one of the job's.
  [[nodiscard]] bool suits(const NodeKind& kind) const;
  [[nodiscard]] std::uint64_t fewest_nodes() const { return fewest_; }
  [[nodiscard]] std::uint64_t most_nodes() const { return most_; }
  /// It is still possible without this many of the nodes, whichever they are.
  [[nodiscard]] std::uint64_t spare_nodes() const { return spare_; }

  /// Of each resource by itself, over all that the job may get.
  [[nodiscard]] Size bound(Bound bound) const;
  /// Likewise on this many nodes.
  [[nodiscard]] Size on(std::uint64_t nodes, Bound bound) const;
  /// The allocations between which all others lie: the least and the most, on the fewest and the
  /// most nodes, of each kind. The least on the fewest nodes come first.
  [[nodiscard]] std::vector<Size> corners() const;

 private:
  template <typename Visit>
  void for_each_kind(Visit visit) const;
  template <typename Measure>
  [[nodiscard]] std::vector<std::pair<std::uint64_t, std::uint64_t>> ranked(Measure measure) const;
  template <typename Measure>
  [[nodiscard]] std::uint64_t nodes_for(std::uint64_t wanted, Measure measure) const;
  void count_nodes();

  Demand demand_;
  std::span<const KindCount> kinds_;
  std::uint64_t suited_ = 0;
  std::uint64_t fewest_ = 1;
  std::uint64_t most_ = 1;
  std::uint64_t spare_ = 0;
  bool is_possible_ = false;
};

}  // namespace steward
