// No record of Slurm's says for whom a job is preempted. But the select plugin has named the victim
// just before, in its answer for that job.

#include "preemptions.hpp"

#include <map>

#include "describe.hpp"
#include "nodes.hpp"
#include "records.hpp"

namespace steward::simulator {
namespace {

/// The job that asked, by the victim's id.
std::map<std::uint32_t, Json> named_victims;

void name_victim(const job_record_t& victim, const Json& preemptor) {
  // Slurm also marks the components of a het job that have ended.
  if (victim.preempt_time == 0 && !IS_JOB_FINISHED((&victim)))
    named_victims[victim.job_id] = preemptor;
}

}  // namespace

void record_preemptions() {
  std::erase_if(named_victims, [](const auto& named) {
    const job_record_t* victim = find_job_record(named.first);
    if (victim == nullptr || victim->preempt_time == 0)
      return victim == nullptr || !IS_JOB_RUNNING(victim);
    Json fields = describe_job(*victim);
    fields["for"] = named.second;
    record("preemption", std::move(fields));
    return true;
  });
}

void name_victims(const job_record_t& preemptor, SlurmList victims) {
  for_each_in<job_record_t>(victims, [&](const job_record_t& victim) {
    const Json described = describe_job(preemptor);
    name_victim(victim, described);
    for_each_in<job_record_t>(victim.het_job_list,
                              [&](const job_record_t& part) { name_victim(part, described); });
    wake(kNodeNews);
  });
}

}  // namespace steward::simulator
