#include "slurm/select/audit.hpp"

#include "guarantee/ceilings.hpp"
#include "guarantee/rule.hpp"

namespace steward {

void audit_start(const std::shared_ptr<const Site>& site, job_record_t& job, const NodeSet& nodes) {
  Guard& guard = Guard::get();
  const bool is_enforced = !site->policy->audit && !site->guarantees.empty();
  if (!guard.is_valid() || job.job_resrcs == nullptr) return;
  if (!is_enforced) guard.refresh(site, true);
  const Claim matched = guard.claim_of(job);
  Allocation allocation =
      allocation_of(job, site->guarantees.narrow(matched), nodes, guard.counts_gpu_types());
  allocation.id = job.job_id;
  // A start that the enforced guarantees allow only as an exception is none of the audit's
  // business.
  if (is_enforced && !GuaranteeRule(guard.forecast().scene(), allocation.claim, &guard.holds())
                          .permits(allocation))
    return;
  allocation.claim = site->as_enforced().guarantees.narrow(matched);
  const std::vector<bool> nobody_waits;
  Forecast trial(guard.audited(), *guard.forecast().scene().health, nobody_waits);
  Forecast& forecast = site->trial ? trial : guard.forecast();
  GuaranteeRule rule(forecast.scene(), allocation.claim, &forecast.present().holds());
  if (!is_under_ceilings(forecast, allocation)) {
    log_info(
        text("audit: JobId={}: would keep it waiting for its guarantee's ceiling", job.job_id));
  } else if (!rule.permits(allocation)) {
    log_info(text("audit: JobId={}: would keep it off {}, held for guarantees", job.job_id,
                  printable(site->nodes().hostlist(nodes & rule.barrier().touched()))));
  }
}

}  // namespace steward
