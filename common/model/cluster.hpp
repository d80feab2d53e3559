#pragma once

#include <memory>

#include "model/partition.hpp"

namespace steward {

/// How this cluster's Slurm behaves, by its release and its slurm.conf.
struct ClusterSettings {
  enum class Preemption { kNone, kByPartition, kByQos };
  enum class Enforce { kNo, kAny, kAll };

  Preemption preemption = Preemption::kNone;
  PreemptMode preempt_mode = PreemptMode::kOff;
  Enforce partition_limits = Enforce::kNo;
  bool enforces_associations = false;
  bool enforces_qos = false;
  bool enforces_limits = false;
  bool enforces_safely = false;        ///< With `safe`, a budget that runs out ends no running job.
  bool counts_memory = true;           ///< Memory is a consumable resource.
  bool has_one_task_per_core = false;  ///< CR_ONE_TASK_PER_CORE
  bool bills_largest = false;          ///< PriorityFlags=MAX_TRES
  bool refuses_root = false;  ///< DisableRootJobs, for every partition that does not say otherwise.
  /// Before 25.11, a job ends when any partition of its list goes, even while it runs in another.
  bool ends_jobs_by_list = false;
  /// From 23.11, AllowAccounts and DenyAccounts cover sub-accounts, and hold only if associations
  /// are enforced.
  bool has_account_tree = false;
  /// Before 23.11, AllowGroups refuses a job whatever EnforcePartLimits says.
  bool always_checks_groups = false;
  bool has_qos_lists = false;  ///< From 24.11.
  /// For MaxMemPerNode, a whole node has the CPUs of the partition's first. From 24.11, its
  /// largest.
  bool estimates_by_largest_node = false;
  /// From 24.11, the CPUs that MaxMemPerCPU adds to a job count against MaxCPUsPerNode.
  bool limits_added_cpus = false;
  /// From 24.11.4, those CPUs go to the job's tasks even without --ntasks-per-node.
  bool widens_tasks_for_memory = false;
  /// From 26.05, a job's tasks are the upper end of its range of nodes, unless it gives one.
  bool tasks_bound_nodes = false;
  /// From 23.11, a job that names no size has one node when it meets the partition's limits.
  bool sizes_job_first = false;
  /// With EnforcePartLimits=NO, a job that is beyond its partition waits. But from 24.11, and for a
  /// list before that, Slurm still tests its nodes if the excess is this one or a later one.
  enum class Excess { kCpus, kNodes, kOther, kNone };
  Excess tests_nodes_from = Excess::kNone;
  Excess tests_nodes_of_lists_from = Excess::kCpus;
  /// Before 24.11, a job for one partition that is down is refused if the nodes do not suit it.
  bool tests_nodes_when_down = true;
  /// From 23.11, Slurm adds nodes to a reservation of `[a*1&b*1]` until it has NodeCnt.
  bool fills_counted_reservations = false;
  /// Before 23.11.10, one OverSubscribe=EXCLUSIVE in a list makes a job exclusive in all of it.
  bool spreads_exclusive = false;
  /// From 23.11, only the first component of a het job may ask for licences.
  bool limits_het_licenses = false;
  /// Such as 2411, for the ways in which the sizes of jobs differ.
  unsigned release = 0;
  Uid slurm_user = 0;
  std::chrono::seconds kill_wait{};
  std::chrono::seconds preempt_exempt_time{};
  Minutes over_time_limit{};
};

/// A snapshot of what slurm.conf, or the running controller, defines.
class Cluster {
 public:
  Cluster(std::shared_ptr<const NodeTable> nodes, std::vector<Partition> partitions,
          bool has_dynamic_nodes = false, const ClusterSettings& settings = {});

  /// The same cluster with other weights. The copy shares the partitions.
  [[nodiscard]] std::shared_ptr<const Cluster> with_weights(Column weights) const;

  [[nodiscard]] const NodeTable& nodes() const { return *nodes_; }
  [[nodiscard]] const std::shared_ptr<const NodeTable>& shared_nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Partition>& partitions() const { return partitions_->all; }
  [[nodiscard]] const Partition* find_partition(std::string_view name) const;
  [[nodiscard]] const Partition* default_partition() const;
  /// Where Slurm sends a job for a partition that takes none: its Alternate, or that one's.
  [[nodiscard]] const Partition* after_alternates(const Partition* partition) const;
  /// Whether nodes may be created later, so that an unknown name need not be a mistake.
  [[nodiscard]] bool has_dynamic_nodes() const { return has_dynamic_nodes_; }
  [[nodiscard]] const ClusterSettings& settings() const { return settings_; }

 private:
  struct Partitions {
    std::vector<Partition> all;
    ByName<std::size_t> indexes;
  };

  std::shared_ptr<const NodeTable> nodes_;
  std::shared_ptr<Partitions> partitions_;
  std::optional<std::size_t> default_;
  bool has_dynamic_nodes_;
  ClusterSettings settings_;
};

}  // namespace steward
