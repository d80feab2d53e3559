#pragma once

// A Slurm partition, with every setting that decides which jobs it takes and what becomes of them.

#include <array>
#include <optional>
#include "base/units.hpp"
#include "model/node_table.hpp"
#include "model/partition_access.hpp"
#include "model/user.hpp"

namespace steward {

/// What a job gets that asks for no memory. Zero where no default is set.
struct MemoryDefaults {
  Mebibytes per_node = 0;
  Mebibytes per_cpu = 0;
  Mebibytes per_gpu = 0;
  std::uint64_t cpus_per_gpu = 0;
};

/// What Slurm rounds a job's CPUs up to, on each of its nodes.
enum class CpuUnit { kCpu, kCore, kSocket, kNode };

enum class PreemptMode { kOff, kCancel, kRequeue, kSuspend };
/// As slurm.conf spells it.
std::string_view name_of(PreemptMode mode);

/// The settings that a generated partition takes over from the site's own. Where a setting has two
/// spellings, such as DefMemPerCPU and DefMemPerNode, the name is their common start.
inline constexpr auto kInheritedSettings = std::to_array<std::string_view>({"OverSubscribe",
                                                                            "ExclusiveUser",
                                                                            "DefMemPer",
                                                                            "DefMemPerGPU",
                                                                            "DefCpuPerGPU",
                                                                            "MaxMemPer",
                                                                            "MaxCPUsPerNode",
                                                                            "TRESBillingWeights",
                                                                            "QOS",
                                                                            "SelectTypeParameters",
                                                                            "ExclusiveTopo",
                                                                            "Topology",
                                                                            "MaxCPUsPerSocket",
                                                                            "MaxNodes",
                                                                            "MinNodes",
                                                                            "CpuBind",
                                                                            "LLN",
                                                                            "OverTimeLimit",
                                                                            "PriorityJobFactor",
                                                                            "PowerDownOnIdle",
                                                                            "ResumeTimeout",
                                                                            "SuspendTime",
                                                                            "SuspendTimeout"});

/// The place of a name among them.
constexpr std::size_t inherited_index(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(kInheritedSettings, name) -
                                  kInheritedSettings.begin());
}

/// The name of the setting that a key of slurm.conf spells: itself, but for the memory pairs.
std::string_view setting_name(std::string_view key);

/// A generated partition that the policy no longer needs stays until no job lists it. It is
/// drained, and is known by this Alternate, which is no partition.
inline constexpr std::string_view kRetiredMark = "steward-retired";

struct Partition : PartitionAccess {
  std::string name;
  NodeSet nodes;
  /// The NodeSets and hostlist functions in its `Nodes=`, or ALL, if slurm.conf alone cannot tell
  /// their nodes. Known only from that file.
  Names open_terms;
  NodeSet listed_nodes;  ///< With such terms: the nodes that it has beside them.
  NodeSet added_nodes;   ///< Those that Steward has added for their dates. Known in the controller.
  std::size_t node_count = 0;
  std::uint64_t cpu_count = 0;
  std::vector<KindCount> kinds;  ///< That of its first node, by which Slurm estimates, first.

  /// The users whom the controller has found in `groups`, sorted. Known only inside it.
  std::optional<std::vector<Uid>> members;

  // Its limits. Zero stands for none.
  Minutes max_time = kUnlimited;
  std::uint64_t min_nodes = 0;
  std::uint64_t max_nodes = 0;
  std::uint64_t max_cpus_per_node = 0;
  std::uint64_t max_cpus_per_socket = 0;
  Mebibytes max_memory_per_node = 0;
  Mebibytes max_memory_per_cpu = 0;
  std::string qos;  ///< The QOS whose limits hold in it.

  std::optional<Minutes> default_time;
  MemoryDefaults memory;
  CpuUnit cpu_unit = CpuUnit::kCore;
  unsigned tier = 1;
  /// What a higher tier does to its jobs. Off unless the cluster preempts by partition.
  PreemptMode preempt_mode = PreemptMode::kOff;
  std::chrono::seconds grace{};
  bool is_default = false;
  bool is_hidden = false;
  bool is_retired = false;
  bool takes_jobs = true;   ///< Not DRAIN or INACTIVE.
  bool starts_jobs = true;  ///< Not DOWN or INACTIVE.
  std::string alternate;    ///< Where Slurm sends the jobs that it does not take.
  std::array<Setting, kInheritedSettings.size()> settings;

  [[nodiscard]] const PartitionAccess& access() const { return *this; }
  PartitionAccess& access() { return *this; }
  [[nodiscard]] const std::string& billing_weights() const {
    return settings[inherited_index("TRESBillingWeights")].value;
  }
  /// As slurm.conf spells it.
  [[nodiscard]] const char* state() const {
    return takes_jobs ? (starts_jobs ? "UP" : "DOWN") : (starts_jobs ? "DRAIN" : "INACTIVE");
  }
};

/// Fills in the counts of its nodes, and their kinds.
void measure(Partition& partition, const NodeTable& nodes);

}  // namespace steward
