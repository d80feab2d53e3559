#pragma once

// A partition, from a line of slurm.conf, a record of the controller's or a client's message.

#include "slurm/glue.hpp"

namespace steward {

bool refuses_root_jobs(const slurm_conf_t& conf);

/// The fields that the three forms spell alike, with their flags as a client sees them.
template <typename Record>
partition_info_t partition_fields(const Record& record, const slurm_conf_t& conf) {
  partition_info_t info{};
  info.name = record.name;
  info.allow_groups = record.allow_groups;
  info.allow_accounts = record.allow_accounts;
  info.deny_accounts = record.deny_accounts;
  info.allow_qos = record.allow_qos;
  info.deny_qos = record.deny_qos;
  info.allow_alloc_nodes = record.allow_alloc_nodes;
  info.alternate = record.alternate;
  info.billing_weights_str = record.billing_weights_str;
  info.qos_char = record.qos_char;
  info.job_defaults_list = record.job_defaults_list;
  info.max_time = record.max_time;
  info.default_time = record.default_time;
  info.min_nodes = record.min_nodes;
  info.max_nodes = record.max_nodes;
  info.max_cpus_per_node = record.max_cpus_per_node;
#if STEWARD_SLURM_SINCE(23, 11)
  info.max_cpus_per_socket = record.max_cpus_per_socket;
#endif
  info.def_mem_per_cpu = record.def_mem_per_cpu;
  info.max_mem_per_cpu = record.max_mem_per_cpu;
  info.max_share = record.max_share;
  info.cr_type = record.cr_type;
  info.priority_tier = record.priority_tier;
  info.preempt_mode = record.preempt_mode;
  info.grace_time = record.grace_time;
  info.state_up = record.state_up;
  info.cpu_bind = record.cpu_bind;
  info.over_time_limit = record.over_time_limit;
  info.priority_job_factor = record.priority_job_factor;
  info.resume_timeout = record.resume_timeout;
  info.suspend_time = record.suspend_time;
  info.suspend_timeout = record.suspend_timeout;
#if STEWARD_SLURM_SINCE(25, 5)
  info.topology_name = record.topology_name;
#endif
  if constexpr (requires { record.flags; }) {
    info.flags = record.flags;
  } else {
    const bool refuses_root = record.disable_root_jobs == NO_VAL8 ? refuses_root_jobs(conf)
                                                                  : record.disable_root_jobs != 0;
    info.flags = (record.hidden_flag ? PART_FLAG_HIDDEN : 0) |
                 (record.root_only_flag ? PART_FLAG_ROOT_ONLY : 0) |
                 (record.req_resv_flag ? PART_FLAG_REQ_RESV : 0) |
                 (refuses_root ? PART_FLAG_NO_ROOT : 0) |
                 (record.exclusive_user ? PART_FLAG_EXCLUSIVE_USER : 0) |
                 (record.lln_flag ? PART_FLAG_LLN : 0);
#if STEWARD_SLURM_SINCE(23, 11)
    if (record.power_down_on_idle) info.flags |= PART_FLAG_PDOI;
#endif
#if STEWARD_SLURM_SINCE(24, 5)
    if (record.exclusive_topo) info.flags |= PART_FLAG_EXCLUSIVE_TOPO;
#endif
  }
  return info;
}

/// It is neither measured nor marked as the default.
Partition partition_of(const partition_info_t& info, NodeSet nodes, const slurm_conf_t& conf);

bool is_memory_counted(const slurm_conf_t& conf);
ClusterSettings settings_of(const slurm_conf_t& conf);
PreemptMode preempt_mode_of(std::uint16_t mode);

}  // namespace steward
