#include "slurm/select/launch.hpp"

// clang-format off
#define operator operator_field  // NOLINT(readability-identifier-naming)
extern "C" {
#include <src/slurmctld/acct_policy.h>
#include <src/slurmctld/job_scheduler.h>
#include <src/slurmctld/licenses.h>
#include <src/slurmctld/node_scheduler.h>
#include <src/slurmctld/state_save.h>
#if STEWARD_SLURM_SINCE(24, 5)
#include <src/slurmctld/proc_req.h>
#else
#include <src/slurmctld/srun_comm.h>
#endif
}
#undef operator
// clang-format on

namespace steward {
namespace {

bool is_ready(job_record_t& job) {
  const bool is_plain = job.het_job_id == 0 && job.fed_details == nullptr &&
                        given(static_cast<std::uint32_t>(job.deadline)) == 0;
  const bool is_clean = !IS_JOB_COMPLETING((&job)) && job.details->prolog_running == 0 &&
                        !job.preempt_in_progress &&
                        (job.step_list == nullptr || list_count(job.step_list) == 0);
  return is_plain && is_clean && IS_JOB_PENDING((&job)) && job_independent(&job) &&
         job.priority != 0 && job_array_start_test(&job) &&
         assoc_mgr_validate_assoc_id(acct_db_conn, job.assoc_id, accounting_enforce) ==
             SLURM_SUCCESS &&
         license_job_test(&job, std::time(nullptr), true) == SLURM_SUCCESS;
}

bool try_partition(job_record_t& job, part_record_t* partition, bool use_prefer) {
  JobDetails& details = *job.details;
  job.part_ptr = partition;
  details.features_use = use_prefer ? details.prefer : details.features;
  details.feature_list_use = use_prefer ? details.prefer_list : details.feature_list;
  job_record_t* record = &job;
  if (job_limits_check(&record, false) != WAIT_NO_REASON ||
      !acct_policy_job_runnable_pre_select(&job, false))
    return false;
#if STEWARD_SLURM_SINCE(24, 11)
  job_node_select_t selection{};
  selection.job_ptr = &job;
  return select_nodes(&selection, false, false, SLURMDB_JOB_FLAG_SCHED) == SLURM_SUCCESS;
#else
  return select_nodes(&job, false, nullptr, nullptr, false, SLURMDB_JOB_FLAG_SCHED) ==
         SLURM_SUCCESS;
#endif
}

void launch(job_record_t& job) {
  last_job_update = std::time(nullptr);
  log_var(LOG_LEVEL_INFO, "steward: JobId=%u starts within its guarantee on %s", job.job_id,
          job.nodes);
  if (job.batch_flag == 0) {
    srun_allocate(&job);
  } else if (!IS_JOB_CONFIGURING((&job))) {
    launch_job(&job);
  }
  schedule_job_save();
  schedule_node_save();
}

}  // namespace

std::vector<part_record_t*> partitions_of(const job_record_t& job) {
  std::vector<part_record_t*> partitions;
  for_each_in<part_record_t>(job.part_ptr_list,
                             [&](part_record_t& partition) { partitions.push_back(&partition); });
  if (partitions.empty() && job.part_ptr != nullptr) partitions.push_back(job.part_ptr);
  return partitions;
}

bool start_now(job_record_t& job) {
  if (!is_ready(job)) return false;
  part_record_t* const before = job.part_ptr;
  const std::uint32_t priority = job.priority;
  for (part_record_t* partition : partitions_of(job)) {
    for (const bool use_prefer : {true, false}) {
      if (use_prefer && job.details->prefer == nullptr) continue;
      if (try_partition(job, partition, use_prefer)) {
        launch(job);
        return true;
      }
      if (!IS_JOB_PENDING((&job))) return false;
      if (job.priority == 0) {  // Slurm holds a job that this one choice can never run.
        job.priority = priority;
        job.state_reason = WAIT_RESOURCES;
      }
    }
  }
  job.part_ptr = before;
  return false;
}

}  // namespace steward
