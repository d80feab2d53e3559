#include "slurm/select/preemptions.hpp"

extern "C" {
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/interfaces/preempt.h>
#else
#include <src/slurmctld/preempt.h>
#endif
}

namespace steward {
namespace {

/// By victim.
std::unordered_map<JobId, JobId>& preemptors() {
  static auto* const all = new std::unordered_map<JobId, JobId>;
  return *all;
}

}  // namespace

void note_preemption(JobId victim, JobId by) { preemptors()[victim] = by; }

bool is_being_preempted(JobId job) {
  const job_record_t* record = find_job_record(job);
  return record != nullptr &&
         (IS_JOB_COMPLETING(record) || (IS_JOB_RUNNING(record) && record->preempt_time != 0));
}

std::optional<JobId> preemptor_of(JobId victim) {
  const JobId* by = lookup(preemptors(), victim);
  const job_record_t* record = by == nullptr ? nullptr : find_job_record(*by);
  if (record == nullptr || !IS_JOB_PENDING(record) || !is_being_preempted(victim))
    return std::nullopt;
  return *by;
}

bool awaits_its_victims(JobId job) {
  return std::any_of(preemptors().begin(), preemptors().end(), [&](const auto& entry) {
    return entry.second == job && is_being_preempted(entry.first);
  });
}

void end_victims_past_their_grace(job_record_t& job) {
  for (const auto& [id, by] : preemptors()) {
    job_record_t* victim = by == job.job_id ? find_job_record(id) : nullptr;
    if (victim != nullptr && IS_JOB_RUNNING(victim) && victim->preempt_time != 0 &&
        victim->end_time <= std::time(nullptr)) {
      slurm_job_preempt(victim, &job, slurm_job_preempt_mode(victim), true);
    }
  }
}

void forget_finished_preemptions() {
  std::erase_if(preemptors(), [](const auto& entry) { return !preemptor_of(entry.first); });
}

}  // namespace steward
