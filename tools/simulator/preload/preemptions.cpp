// No record of Slurm's says for whom a job is preempted. But the select plugin has named the victim
// just before, in its answer for that job.

#include "preemptions.hpp"

#include <map>

#include "describe.hpp"
#include "nodes.hpp"
#include "records.hpp"
#include "stand_in.hpp"

namespace steward::simulator {
namespace {

/// By the victim's id: the job that asked, and the nodes that it would get.
std::map<std::uint32_t, Json> named_victims;

void name_victim(const job_record_t& victim, const Json& preemptor) {
  if (victim.preempt_time == 0) named_victims[victim.job_id] = preemptor;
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

// The last parameter is there from 24.11, and is passed on unread.
STAND_IN(int, select_g_job_test,
         (job_record_t * job, bitstr_t* nodes, std::uint32_t least, std::uint32_t most,
          std::uint32_t wanted, std::uint16_t mode, SlurmList candidates, SlurmList* victims,
          void* excluded, void* window)) {
  static const auto original = ORIGINAL(select_g_job_test);
  if (!named_victims.empty()) record_preemptions();
  const int result =
      original(job, nodes, least, most, wanted, mode, candidates, victims, excluded, window);
  if (result != SLURM_SUCCESS || mode != SELECT_MODE_RUN_NOW || victims == nullptr) return result;
  for_each_in<job_record_t>(*victims, [&](const job_record_t& victim) {
    const Json preemptor = describe_job(*job);
    name_victim(victim, preemptor);
    for_each_in<job_record_t>(victim.het_job_list,
                              [&](const job_record_t& part) { name_victim(part, preemptor); });
    wake(kNodeNews);
  });
  return result;
}

}  // namespace steward::simulator
