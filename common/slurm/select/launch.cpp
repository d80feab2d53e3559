#include "slurm/select/launch.hpp"

#include "slurm/select/preemptions.hpp"

// clang-format off
#define operator operator_field  // NOLINT(readability-identifier-naming)
extern "C" {
#include <src/slurmctld/acct_policy.h>
#include <src/slurmctld/fed_mgr.h>
#include <src/slurmctld/job_scheduler.h>
#include <src/slurmctld/licenses.h>
#include <src/slurmctld/node_scheduler.h>
#include <src/slurmctld/state_save.h>
#if !STEWARD_SLURM_SINCE(25, 5)
#include <src/slurmctld/front_end.h>
#endif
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

std::vector<slurmdb_qos_rec_t*> qos_choices(const job_record_t& job) {
  std::vector<slurmdb_qos_rec_t*> all;
#if STEWARD_SLURM_SINCE(24, 11)
  for_each_in<slurmdb_qos_rec_t>(job.qos_list,
                                 [&](slurmdb_qos_rec_t& qos) { all.push_back(&qos); });
#endif
  if (all.empty()) all.push_back(job.qos_ptr);
  return all;
}

/// The job's priority for each partition, and within that for each QOS.
std::span<const std::uint32_t> priorities_of(const job_record_t& job) {
#if STEWARD_SLURM_SINCE(25, 5)
  std::uint32_t* all = job.prio_mult == nullptr ? nullptr : job.prio_mult->priority_array;
#elif STEWARD_SLURM_SINCE(24, 5)
  std::uint32_t* all = job.part_prio == nullptr ? nullptr : job.part_prio->priority_array;
#else
  std::uint32_t* all = job.priority_array;
#endif
  return {all, all == nullptr ? 0 : xsize(all) / sizeof(std::uint32_t)};
}

struct QueueEntry {
  part_record_t* partition;
  slurmdb_qos_rec_t* qos;
  std::uint32_t priority;
};

/// The entries that Slurm's queue would have for the job, in its order.
std::vector<QueueEntry> entries_of(const job_record_t& job) {
  std::vector<QueueEntry> entries;
  const std::span<const std::uint32_t> priorities = priorities_of(job);
  for (part_record_t* partition : partitions_of(job)) {
    for (slurmdb_qos_rec_t* qos : qos_choices(job)) {
      const std::uint32_t own = entries.size() < priorities.size() ? priorities[entries.size()] : 0;
      entries.push_back({partition, qos, own != 0 ? own : job.priority});
    }
  }
  if (entries.size() == 1) entries.front().priority = job.priority;
  std::stable_sort(entries.begin(), entries.end(), [](const QueueEntry& a, const QueueEntry& b) {
    return std::pair(a.partition->priority_tier, a.priority) >
           std::pair(b.partition->priority_tier, b.priority);
  });
  return entries;
}

/// Gives the job each entry in turn, until `visit` is content. A job that starts keeps that entry.
template <typename Visit>
bool any_entry(job_record_t& job, Visit visit) {
  for (const QueueEntry& entry : entries_of(job)) {
    Temporary partition(&job.part_ptr, entry.partition);
    Temporary qos(&job.qos_ptr, entry.qos);
    Temporary qos_id(&job.qos_id, entry.qos == nullptr ? job.qos_id : entry.qos->id);
    Temporary priority(&job.priority, entry.priority);
    const bool is_content = visit();
    // select_nodes() holds a job whose burst buffer or task layout fails, and that must stay.
    if (!IS_JOB_PENDING((&job)) || job.priority == 0) priority.keep();
    if (!IS_JOB_PENDING((&job))) {
      partition.keep();
      qos.keep();
      qos_id.keep();
    }
    if (is_content) return true;
    if (!IS_JOB_PENDING((&job)) || job.priority == 0) break;
  }
  return false;
}

/// Both schedulers have this test inline, so there is no function to call.
bool may_still_use_qos(const job_record_t& job) {
  if (job.qos_ptr == nullptr || job.assoc_ptr == nullptr || job.limit_set.qos != 0 ||
      (accounting_enforce & ACCOUNTING_ENFORCE_QOS) == 0) {
    return true;
  }
  assoc_mgr_lock_t locks{};
  locks.assoc = locks.qos = READ_LOCK;
  assoc_mgr_lock(&locks);
  const slurmdb_assoc_usage_t* usage = job.assoc_ptr->usage;
  const bool is_valid = usage != nullptr && usage->valid_qos != nullptr &&
                        job.qos_ptr->id < bit_size(usage->valid_qos) &&
                        bit_test(usage->valid_qos, job.qos_ptr->id) != 0;
  assoc_mgr_unlock(&locks);
  return is_valid;
}

bool entry_is_within_limits(job_record_t& job) {
  job_record_t* record = &job;
  return job_limits_check(&record, false) == WAIT_NO_REASON && may_still_use_qos(job) &&
         acct_policy_job_runnable_pre_select(&job, false) &&
         (job.tres_req_cnt == nullptr ||
          acct_policy_job_runnable_post_select(&job, job.tres_req_cnt, false));
}

// Unless associations are enforced, Slurm's check can fail only for want of their list. On 23.11
// and 24.05 without slurmdbd it does, and backfill starts the job all the same.
bool has_account(const job_record_t& job) {
  return (accounting_enforce & ACCOUNTING_ENFORCE_ASSOCS) == 0 ||
         assoc_mgr_validate_assoc_id(acct_db_conn, job.assoc_id, accounting_enforce) ==
             SLURM_SUCCESS;
}

bool has_account_and_licences(job_record_t& job) {
  return has_account(job) && has_free_licences(job);
}

bool select(job_record_t& job) {
#if STEWARD_SLURM_SINCE(24, 11)
  job_node_select_t selection{};
  selection.job_ptr = &job;
  return select_nodes(&selection, false, false, SLURMDB_JOB_FLAG_SCHED) == SLURM_SUCCESS;
#else
  return select_nodes(&job, false, nullptr, nullptr, false, SLURMDB_JOB_FLAG_SCHED) ==
         SLURM_SUCCESS;
#endif
}

std::uint32_t minutes_to_deadline(const job_record_t& job) {
  if (given(static_cast<std::uint32_t>(job.deadline)) == 0) return INFINITE;
  return static_cast<std::uint32_t>(std::max<std::time_t>(job.deadline - std::time(nullptr), 0) /
                                    60);
}

/// Starts the job with a time limit that meets its deadline, and unless another cluster of its
/// federation has it.
bool select_as_schedulers_do(job_record_t& job) {
  const std::uint32_t usual =
      job.part_ptr->default_time != NO_VAL ? job.part_ptr->default_time : job.part_ptr->max_time;
  const std::uint32_t left = minutes_to_deadline(job);
  const bool is_cut = left < (job.time_limit == NO_VAL ? usual : job.time_limit);
  Temporary limit(is_cut ? &job.time_limit : nullptr, left);
  if (fed_mgr_job_lock(&job) != SLURM_SUCCESS) return false;
  if (!select(job)) {
    fed_mgr_job_unlock(&job);
    return false;
  }
  limit.keep();
  fed_mgr_job_start(&job, job.start_time);
  return true;
}

/// Whether a reservation with the MAGNETIC flag that is running now would draw the job.
bool is_drawn_to_reservation(job_record_t& job) {
  job_queue_req_t request{};
  request.job_ptr = &job;
  request.part_ptr = job.part_ptr;
  request.prio = job.priority;
  request.job_queue = list_create(xfree_ptr);
  job_resv_append_magnetic(&request);
  bool is_drawn = false;
  while (auto* entry = static_cast<job_queue_rec_t*>(list_pop(request.job_queue))) {
    if (!is_drawn && IS_JOB_PENDING((&job)) && entry->resv_ptr->start_time <= std::time(nullptr)) {
      job_queue_rec_magnetic_resv(entry);
      is_drawn = select_as_schedulers_do(job);
      job_resv_clear_magnetic_flag(&job);
    }
    xfree(entry);
  }
  list_destroy(request.job_queue);
  return is_drawn;
}

void launch(job_record_t& job, const Start& start) {
  last_job_update = std::time(nullptr);
  const char* how = start.right == Start::Right::kGuarantee ? "within its guarantee"
                    : start.right == Start::Right::kLoan    ? "as a borrower"
                    : start.right == Start::Right::kTurn    ? "in its turn"
                                                            : "in the room that it has claimed";
  log_var(LOG_LEVEL_INFO, "steward: JobId=%u starts %s on %s", job.job_id, how, job.nodes);
  if (job.batch_flag == 0) {
    srun_allocate(&job);
  } else if (!IS_JOB_CONFIGURING((&job))) {
    launch_job(&job);
  }
  schedule_job_save();
  schedule_node_save();
}

/// A scheduler's pass counts an array's preempting tasks against its limit, and starts from zero.
Temporary<std::uint32_t> without_preempting_tasks(const job_record_t& job) {
  return {job.array_recs == nullptr ? nullptr : &job.array_recs->pend_run_tasks, 0};
}

}  // namespace

bool is_ready(job_record_t& job) {
  if (!IS_JOB_PENDING((&job)) || IS_JOB_COMPLETING((&job)) || IS_JOB_REVOKED((&job)) ||
      job.details == nullptr || job.details->prolog_running != 0 || job.priority == 0 ||
      (job.step_list != nullptr && list_count(job.step_list) != 0) ||
      job.details->begin_time > std::time(nullptr)) {
    return false;
  }
#if !STEWARD_SLURM_SINCE(25, 5)
  if (!avail_front_end(&job)) return false;
#endif
  const auto preempting = without_preempting_tasks(job);
  return job_independent(&job) && IS_JOB_PENDING((&job)) && job.priority != 0;
}

bool has_free_licences(job_record_t& job) {
  return license_job_test(&job, std::time(nullptr), true) == SLURM_SUCCESS;
}

bool is_within_limits(job_record_t& job) {
  return has_account_and_licences(job) &&
         any_entry(job, [&] { return entry_is_within_limits(job); });
}

bool can_pass_queue(const job_record_t& job) {
  // The schedulers end a job that can no longer meet its deadline.
  const std::uint32_t least = given(job.time_min) != 0 ? job.time_min : given(job.time_limit);
  return minutes_to_deadline(job) >= std::max(least, 1U);
}

std::size_t startable_tasks(const job_record_t& job) {
  const job_array_struct_t* array = job.array_recs;
  if (array == nullptr || job.array_task_id != NO_VAL) return 1;
  const bool is_limited = array->max_run_tasks > array->tot_run_tasks;
  const std::uint32_t most = is_limited ? array->max_run_tasks - array->tot_run_tasks : NO_VAL;
  return std::max(1U, std::min(array->task_cnt, most));
}

bool may_be_started(job_record_t& job) {
  return is_ready(job) && can_pass_queue(job) && has_account_and_licences(job);
}

bool try_to_start(job_record_t& job, const Start& start, StartingAhead::Mode mode) {
  JobDetails& details = *job.details;
  const auto reason = job.state_reason;
  job.preempt_in_progress = false;
  // Slurm lets one record preempt only once in KillWait and MessageTimeout. Its claim does that
  // here.
  if (mode == StartingAhead::Mode::kFurtherTask ||
      !awaits_its_victims(Guard::get().forecast(), job) || job.het_job_id != 0) {
    details.preempt_start_time = 0;
  }
  const bool has_found = any_entry(job, [&] {
    if (!entry_is_within_limits(job)) return false;
    for (const bool use_prefer : {true, false}) {
      if (use_prefer && details.prefer == nullptr) continue;
      details.features_use = use_prefer ? details.prefer : details.features;
      details.feature_list_use = use_prefer ? details.prefer_list : details.feature_list;
      // A reservation has a queue of its own, which a guarantee gives no right to pass.
      if (start.is_in_turn && job.het_job_id == 0 && is_drawn_to_reservation(job)) return true;
      const StartingAhead ahead(start, mode);
      if (select_as_schedulers_do(job) || ahead.has_found || job.preempt_in_progress ||
          job.priority == 0)
        return true;
    }
    return false;
  });
  if (IS_JOB_RUNNING((&job))) launch(job, start);
  if (!IS_JOB_PENDING((&job))) return IS_JOB_RUNNING((&job));
  if (job.array_recs != nullptr) job.array_recs->pend_run_tasks = 0;
  if (reason == WAIT_PRIORITY && job.state_reason == WAIT_RESOURCES) job.state_reason = reason;
  return has_found && job.priority != 0;
}

Launch start_now(job_record_t& job, const Start& start, StartingAhead::Mode mode) {
  if (!may_be_started(job)) return Launch::kFailed;
  try_to_start(job, start, mode);
  if (IS_JOB_RUNNING((&job))) return Launch::kStarted;
  // Victims without a grace time are gone already, but their nodes are not yet clean.
  return job.preempt_in_progress || awaits_its_victims(Guard::get().forecast(), job)
             ? Launch::kPreempting
             : Launch::kFailed;
}

}  // namespace steward
