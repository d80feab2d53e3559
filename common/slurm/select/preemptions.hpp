#pragma once

#include "guarantee/forecast.hpp"
#include "slurm/controller/state.hpp"

// Keeps the claims of preempting jobs true to the controller's records. Job write lock.

namespace steward {

/// A claim is noted before Slurm has acted on it. It falls if Slurm has preempted nobody after all,
/// or if the job no longer waits.
void drop_void_claims(Forecast& forecast);

/// Whether the job, or its het job, has victims that are in their grace time or their epilog.
bool awaits_its_victims(const Forecast& forecast, const job_record_t& job);

/// Slurm would end them only when it next lets the job preempt, or checks time limits, which can
/// take half a minute. The scheduler's locks, and not within a select call.
void end_victims_past_their_grace(const Forecast& forecast);

/// Whether the guarantee has lent to a job that has not yet run for its PreemptExemptTime.
bool has_exempt_borrower(const Scene& scene, const Holds& holds, GuaranteeIndex index);

}  // namespace steward
