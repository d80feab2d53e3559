#pragma once

#include "model/gres.hpp"
#include "slurm/client/job_standing.hpp"
#include "slurm/node_capacity.hpp"

namespace steward {

/// The jobs must have been loaded with SHOW_DETAIL.
inline JobStanding standing_of(const slurm_job_info_t& info) {
  JobStanding job;
  job.partitions = view(info.partition);
  job.excluded = view(info.exc_nodes);
  job.priority = info.priority;
  job.eligible_since = std::max(info.eligible_time, info.submit_time);
  if (info.array_bitmap != nullptr)
    job.tasks = static_cast<std::size_t>(bit_set_count(static_cast<bitstr_t*>(info.array_bitmap)));
  job.is_heterogeneous = info.het_job_id != 0;
  job.is_exclusive = info.shared == JOB_SHARED_NONE || info.shared == JOB_SHARED_USER ||
                     info.shared == JOB_SHARED_MCS;
  const job_resources_t* resources = info.job_resrcs;
  if (resources == nullptr || resources->cpus == nullptr) return job;
  for (std::uint32_t i = 0; i < resources->nhosts; ++i) {
    const bool has_memory = is_memory_counted(slurm_conf) && resources->memory_allocated != nullptr;
    job.amounts.push_back(
        {.cpus = resources->cpus[i],
         .gpus = i < info.gres_detail_cnt ? count_gpus(view(info.gres_detail_str[i])) : 0,
         .memory = has_memory ? resources->memory_allocated[i] : 0});
  }
  return job;
}

}  // namespace steward
