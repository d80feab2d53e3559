#include "slurm/client/partition_use.hpp"

#include "slurm/glue.hpp"

namespace steward {

Result<std::vector<PartitionUse>> load_partition_use() {
  job_info_msg_t* message = nullptr;
  if (slurm_load_jobs(0, &message, SHOW_ALL) != SLURM_SUCCESS)
    return fail("cannot load the jobs: {}", slurm_strerror(errno));
  const std::unique_ptr<job_info_msg_t, void (*)(job_info_msg_t*)> owner(message,
                                                                         slurm_free_job_info_msg);
  std::vector<PartitionUse> uses;
  for (const slurm_job_info_t& info : std::span(message->job_array, message->record_count)) {
    if (IS_JOB_FINISHED((&info))) continue;
#if STEWARD_SLURM_SINCE(25, 11)
    const JobId id = info.step_id.job_id;
#else
    const JobId id = info.job_id;
#endif
    uses.push_back({id, IS_JOB_PENDING((&info)), split_list(view(info.partition)),
                    (info.bitflags & JOB_PART_ASSIGNED) != 0, info.submit_time});
  }
  return uses;
}

}  // namespace steward
