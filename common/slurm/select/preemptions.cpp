#include "slurm/select/preemptions.hpp"

#include "slurm/select/job_records.hpp"

// clang-format off
#define operator operator_field  // NOLINT(readability-identifier-naming)
extern "C" {
#include <src/slurmctld/acct_policy.h>
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/interfaces/preempt.h>
#else
#include <src/slurmctld/preempt.h>
#endif
}
#undef operator
// clang-format on

namespace steward {
namespace {

/// The main scheduler runs at least once a minute.
constexpr UnixTime kClaimOutlastsVictims = 70;

bool runs_on(JobId victim) {
  const job_record_t* job = find_job_record(victim);
  return job != nullptr && (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) && job->preempt_time == 0;
}

bool is_past_its_grace(const job_record_t* job) {
  return IS_JOB_RUNNING(job) && job->preempt_time != 0 && job->end_time <= std::time(nullptr);
}

}  // namespace

void drop_void_claims(Forecast& forecast) {
  const UnixTime now = std::time(nullptr);
  std::set<JobId> awaiting;
  for (const PlannedJob& claim : forecast.claims()) {
    if (forecast.awaits_victims(claim)) awaiting.insert(claim.allocation.unit());
  }
  forecast.put_off_claims(
      [&](const PlannedJob& claim) { return awaiting.contains(claim.allocation.unit()); }, now);
  forecast.drop_claims([&](const PlannedJob& claim) {
    const job_record_t* job = find_job_record(claim.rank.id);
    return job == nullptr || !IS_JOB_PENDING(job) || job->priority == 0 ||
           !forecast.scene().health->usable.includes(nodes_of(claim.allocation)) ||
           std::ranges::any_of(claim.victims, runs_on) || now > claim.start + kClaimOutlastsVictims;
  });
}

bool awaits_its_victims(const Forecast& forecast, const job_record_t& job) {
  const JobId unit = job.het_job_id != 0 ? job.het_job_id : job.job_id;
  return std::ranges::any_of(forecast.claims(), [&](const PlannedJob& claim) {
    return claim.allocation.unit() == unit && forecast.awaits_victims(claim);
  });
}

bool has_exempt_borrower(const Scene& scene, const Holds& holds, GuaranteeIndex index) {
  NodeSet lent = NodeSet::of(holds.of(index).lent_nodes);
  for (const auto& [node, part] : holds.of(index).parts) {
    if (!part.lent.empty()) lent.insert(node);
  }
  return lent.any_of([&](NodeIndex node) {
    return std::ranges::any_of(scene.usage->at(node).tenants, [&](const auto& tenant) {
      job_record_t* job = find_job_record(tenant.job->id);
      return job != nullptr && scene.guarantees()[index].lending.can_preempt(tenant.job->claim) &&
             acct_policy_is_job_preempt_exempt(job);
    });
  });
}

void end_victims_past_their_grace(const Forecast& forecast) {
  std::vector<std::pair<JobId, JobId>> victims;
  for (const PlannedJob& claim : forecast.claims()) {
    for (const JobId victim : claim.victims) victims.emplace_back(victim, claim.rank.id);
  }
  for (const auto& [id, by] : victims) {
    job_record_t* victim = find_job_record(id);
    job_record_t* preemptor = find_job_record(by);
    // The leader of a het job stands for all of it, also once it has ended.
    if (victim != nullptr && preemptor != nullptr &&
        std::ranges::any_of(components_of(*victim), is_past_its_grace)) {
      slurm_job_preempt(victim, preemptor, slurm_job_preempt_mode(victim), true);
    }
  }
}

}  // namespace steward
