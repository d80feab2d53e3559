#include "slurm/partitions.hpp"

#include "base/slurm_syntax.hpp"

namespace steward {
namespace {

// Bits of SelectTypeParameters, whose constants Slurm has renamed.
constexpr std::uint16_t kSingleCpu = 1;
constexpr std::uint16_t kSocket = 2;
constexpr std::uint16_t kCore = 4;
constexpr std::uint16_t kCountsMemory = 16;
constexpr std::uint16_t kOneTaskPerCore = 0x100;

/// Sorted; empty for ALL.
Names gate_of(std::string_view allowed) {
  return same_word(allowed, "ALL") ? Names() : sorted(split_list(allowed));
}

/// `memory` is a DefMemPerCPU or DefMemPerNode; the cluster's defaults fill what is not set.
MemoryDefaults memory_defaults(std::uint64_t memory, SlurmList job_defaults,
                               const slurm_conf_t& conf) {
  MemoryDefaults defaults;
  if (given(memory) == 0) memory = given(conf.def_mem_per_cpu);
  ((memory & MEM_PER_CPU) != 0 ? defaults.per_cpu : defaults.per_node) = memory & ~MEM_PER_CPU;
  for (SlurmList list : {conf.job_defaults_list, job_defaults}) {
    for_each_in<job_defaults_t>(list, [&](const job_defaults_t& item) {
      if (item.type == JOB_DEF_MEM_PER_GPU) defaults.per_gpu = item.value;
      if (item.type == JOB_DEF_CPU_PER_GPU) defaults.cpus_per_gpu = item.value;
    });
  }
  return defaults;
}

void read_access(const partition_info_t& info, Partition& partition) {
  partition.groups = gate_of(view(info.allow_groups));
  partition.accounts = gate_of(lower(view(info.allow_accounts)));
  partition.allowed_qos = gate_of(lower(view(info.allow_qos)));
  // Slurm ignores a deny list beside an allow list.
  if (partition.accounts.empty())
    partition.denied_accounts = sorted(split_list(lower(view(info.deny_accounts))));
  if (partition.allowed_qos.empty())
    partition.denied_qos = sorted(split_list(lower(view(info.deny_qos))));
  if (!gate_of(view(info.allow_alloc_nodes)).empty())
    partition.submit_hosts = sorted(slurm_expand_hosts(info.allow_alloc_nodes).value_or(Names()));
  partition.is_root_only = (info.flags & PART_FLAG_ROOT_ONLY) != 0;
  partition.refuses_root = (info.flags & PART_FLAG_NO_ROOT) != 0;
  partition.needs_reservation = (info.flags & PART_FLAG_REQ_RESV) != 0;
}

void read_limits(const partition_info_t& info, const slurm_conf_t& conf, Partition& partition) {
  partition.max_time = Minutes(info.max_time);
  partition.min_nodes = given(info.min_nodes);
  partition.max_nodes = given(info.max_nodes);
  partition.max_cpus_per_node = given(info.max_cpus_per_node);
// Earlier, MaxCPUsPerSocket only closes a socket that is in use, and bounds no job's size.
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 11, 1)
  partition.max_cpus_per_socket = given(info.max_cpus_per_socket);
#endif
  const std::uint64_t memory =
      given(info.max_mem_per_cpu) != 0 ? info.max_mem_per_cpu : given(conf.max_mem_per_cpu);
  ((memory & MEM_PER_CPU) != 0 ? partition.max_memory_per_cpu : partition.max_memory_per_node) =
      memory & ~MEM_PER_CPU;
  partition.qos = lower(view(info.qos_char));
}

CpuUnit cpu_unit_of(const partition_info_t& info, const slurm_conf_t& conf) {
  if (info.max_share == 0 || view(conf.select_type).ends_with("linear")) return CpuUnit::kNode;
  // A partition's own choice counts only where the cluster counts cores or sockets.
  if ((conf.select_type_param & kSingleCpu) != 0) return CpuUnit::kCpu;
  const std::uint16_t type =
      (info.cr_type & (kSocket | kCore)) != 0 ? info.cr_type : conf.select_type_param;
  return (type & kSocket) != 0 ? CpuUnit::kSocket : CpuUnit::kCore;
}

std::string oversubscribe(std::uint16_t max_share) {
  if (max_share <= 1) return max_share == 0 ? "EXCLUSIVE" : "";
  return text("{}:{}", (max_share & SHARED_FORCE) != 0 ? "FORCE" : "YES",
              max_share & ~SHARED_FORCE);
}

/// A partition can choose only between these; the rest of the value is the cluster's.
std::string select_parameters(std::uint16_t type) {
  if ((type & (kSocket | kCore)) == 0) return "";
  return text("CR_{}{}", (type & kCore) != 0 ? "Core" : "Socket",
              (type & kCountsMemory) != 0 ? "_Memory" : "");
}

std::string_view cpu_binding(std::uint32_t bind) {
  for (const auto& [flag, name] :
       {std::pair<std::uint32_t, std::string_view>{CPU_BIND_NONE, "none"},
        {CPU_BIND_TO_SOCKETS, "socket"},
        {CPU_BIND_TO_LDOMS, "ldom"},
        {CPU_BIND_TO_CORES, "core"},
        {CPU_BIND_TO_THREADS, "thread"},
        {CPU_BIND_OFF, "off"}}) {
    if ((bind & flag) != 0) return name;
  }
  return "";
}

/// For a setting whose zero differs from none.
template <typename T>
std::string duration(T value, const char* endless) {
  if (value == static_cast<T>(~T{0})) return endless;
  return value == static_cast<T>(~T{0} - 1) ? "" : std::to_string(value);
}

/// Those that are not as in a partition without them.
decltype(Partition::settings) inherited_settings(const partition_info_t& info) {
  decltype(Partition::settings) all;
  const auto word = [&](const char* key, std::string_view value) {
    if (!value.empty()) all.at(inherited_index(setting_name(key))) = {key, std::string(value)};
  };
  const auto number = [&](const char* key, std::uint64_t value) {
    word(key, value == 0 ? "" : std::to_string(value));
  };
  const auto flag = [&](const char* key, std::uint64_t bit) {
    word(key, (info.flags & bit) != 0 ? "YES" : "");
  };
  const auto memory = [&](const char* per_cpu, const char* per_node, std::uint64_t value) {
    number((value & MEM_PER_CPU) != 0 ? per_cpu : per_node, given(value) & ~MEM_PER_CPU);
  };
  const MemoryDefaults own = memory_defaults(0, info.job_defaults_list, {});
  word("OverSubscribe", oversubscribe(info.max_share));
  flag("ExclusiveUser", PART_FLAG_EXCLUSIVE_USER);
  memory("DefMemPerCPU", "DefMemPerNode", info.def_mem_per_cpu);
  number("DefMemPerGPU", own.per_gpu);
  number("DefCpuPerGPU", own.cpus_per_gpu);
  memory("MaxMemPerCPU", "MaxMemPerNode", info.max_mem_per_cpu);
  number("MaxCPUsPerNode", given(info.max_cpus_per_node));
  word("TRESBillingWeights", view(info.billing_weights_str));
  word("QOS", lower(view(info.qos_char)));
  word("SelectTypeParameters", select_parameters(info.cr_type));
  number("MaxNodes", given(info.max_nodes));
  if (info.min_nodes > 1) number("MinNodes", given(info.min_nodes));
  word("CpuBind", cpu_binding(info.cpu_bind));
  flag("LLN", PART_FLAG_LLN);
  word("OverTimeLimit", duration(info.over_time_limit, "UNLIMITED"));
  if (info.priority_job_factor != 1)
    word("PriorityJobFactor", duration(info.priority_job_factor, ""));
  number("ResumeTimeout", given(info.resume_timeout));
  word("SuspendTime", duration(info.suspend_time, "INFINITE"));
  number("SuspendTimeout", given(info.suspend_timeout));
#if STEWARD_SLURM_SINCE(23, 11)
  number("MaxCPUsPerSocket", given(info.max_cpus_per_socket));
  flag("PowerDownOnIdle", PART_FLAG_PDOI);
#endif
#if STEWARD_SLURM_SINCE(24, 5)
  flag("ExclusiveTopo", PART_FLAG_EXCLUSIVE_TOPO);
#endif
#if STEWARD_SLURM_SINCE(25, 5)
  word("Topology", view(info.topology_name));
#endif
  return all;
}

}  // namespace

bool refuses_root_jobs(const slurm_conf_t& conf) {
#ifdef CONF_FLAG_DRJ
  return (conf.conf_flags & CONF_FLAG_DRJ) != 0;
#else
  return (conf.conf_flags & CTL_CONF_DRJ) != 0;
#endif
}

PreemptMode preempt_mode_of(std::uint16_t mode) {
  if ((mode & PREEMPT_MODE_CANCEL) != 0) return PreemptMode::kCancel;
  if ((mode & PREEMPT_MODE_REQUEUE) != 0) return PreemptMode::kRequeue;
  return (mode & PREEMPT_MODE_SUSPEND) != 0 ? PreemptMode::kSuspend : PreemptMode::kOff;
}

Partition partition_of(const partition_info_t& info, NodeSet nodes, const slurm_conf_t& conf) {
  Partition partition;
  partition.name = view(info.name);
  partition.nodes = std::move(nodes);
  read_access(info, partition);
  read_limits(info, conf, partition);
  partition.default_time = given_time(info.default_time);
  partition.memory = memory_defaults(info.def_mem_per_cpu, info.job_defaults_list, conf);
  partition.tier = info.priority_tier;
  if (view(conf.preempt_type).ends_with("partition_prio"))
    partition.preempt_mode =
        preempt_mode_of(info.preempt_mode == NO_VAL16 ? conf.preempt_mode : info.preempt_mode);
  partition.grace = std::chrono::seconds(given(info.grace_time));
  partition.is_hidden = (info.flags & PART_FLAG_HIDDEN) != 0;
  partition.cpu_unit = cpu_unit_of(info, conf);
  partition.takes_jobs = (info.state_up & PARTITION_SUBMIT) != 0;
  partition.starts_jobs = (info.state_up & PARTITION_SCHED) != 0;
  partition.alternate = view(info.alternate);
  partition.is_retired = partition.alternate == kRetiredMark;
  partition.settings = inherited_settings(info);
  return partition;
}

bool is_memory_counted(const slurm_conf_t& conf) {
  // Unset, it means CR_Core_Memory.
  return conf.select_type_param == 0 || (conf.select_type_param & kCountsMemory) != 0;
}

ClusterSettings settings_of(const slurm_conf_t& conf) {
  using Preemption = ClusterSettings::Preemption;
  using Enforce = ClusterSettings::Enforce;
  ClusterSettings settings;
  if (view(conf.preempt_type).ends_with("partition_prio"))
    settings.preemption = Preemption::kByPartition;
  if (view(conf.preempt_type).ends_with("qos")) settings.preemption = Preemption::kByQos;
  settings.preempt_mode = preempt_mode_of(conf.preempt_mode);
  if (conf.enforce_part_limits == PARTITION_ENFORCE_ANY) settings.partition_limits = Enforce::kAny;
  if (conf.enforce_part_limits == PARTITION_ENFORCE_ALL) settings.partition_limits = Enforce::kAll;
  settings.enforces_associations =
      (conf.accounting_storage_enforce & ACCOUNTING_ENFORCE_ASSOCS) != 0;
  settings.enforces_qos = (conf.accounting_storage_enforce & ACCOUNTING_ENFORCE_QOS) != 0;
  settings.enforces_safely = (conf.accounting_storage_enforce & ACCOUNTING_ENFORCE_SAFE) != 0;
  settings.enforces_limits = (conf.accounting_storage_enforce & ACCOUNTING_ENFORCE_LIMITS) != 0;
  settings.bills_largest = (conf.priority_flags & PRIORITY_FLAGS_MAX_TRES) != 0;
  settings.counts_memory = is_memory_counted(conf);
  settings.has_one_task_per_core = (conf.select_type_param & kOneTaskPerCore) != 0;
  settings.release =
      SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER) * 100 + SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER);
  settings.fills_counted_reservations = settings.limits_het_licenses = STEWARD_SLURM_SINCE(23, 11);
  settings.spreads_exclusive = SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 11, 10);
  settings.refuses_root = refuses_root_jobs(conf);
  settings.ends_jobs_by_list = !STEWARD_SLURM_SINCE(25, 11);
  settings.has_account_tree = STEWARD_SLURM_SINCE(23, 11);
  settings.always_checks_groups = !STEWARD_SLURM_SINCE(23, 11);
  settings.has_qos_lists = STEWARD_SLURM_SINCE(24, 11);
  settings.estimates_by_largest_node = STEWARD_SLURM_SINCE(24, 11);
  settings.limits_added_cpus = STEWARD_SLURM_SINCE(24, 11);
  settings.widens_tasks_for_memory = SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 11, 4);
  settings.tasks_bound_nodes = STEWARD_SLURM_SINCE(26, 5);
  settings.tests_nodes_when_down = !STEWARD_SLURM_SINCE(24, 11);
  settings.sizes_job_first = STEWARD_SLURM_SINCE(23, 11);
#if STEWARD_SLURM_SINCE(25, 11)
  settings.tests_nodes_from = settings.tests_nodes_of_lists_from = ClusterSettings::Excess::kOther;
#elif STEWARD_SLURM_SINCE(25, 5)
  settings.tests_nodes_from = settings.tests_nodes_of_lists_from = ClusterSettings::Excess::kNodes;
#elif STEWARD_SLURM_SINCE(24, 11)
  settings.tests_nodes_from = ClusterSettings::Excess::kCpus;
#endif
  settings.slurm_user = conf.slurm_user_id;
  settings.kill_wait = std::chrono::seconds(given(conf.kill_wait));
  settings.preempt_exempt_time = std::chrono::seconds(given(conf.preempt_exempt_time));
  settings.over_time_limit =
      conf.over_time_limit == INFINITE16 ? kUnlimited : Minutes(given(conf.over_time_limit));
  return settings;
}

}  // namespace steward
