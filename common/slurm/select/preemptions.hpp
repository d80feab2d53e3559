#pragma once

#include "slurm/controller/state.hpp"

// Which borrowers each holder's job has preempted. Slurm picks victims anew with every try, so two
// jobs would wait for the same ones, and one job could kill twice its need. Job write lock.

namespace steward {

void note_preemption(JobId victim, JobId by);
/// Whether the job is in its grace time or its epilog.
bool is_being_preempted(JobId job);
/// The pending job that it is being preempted for.
std::optional<JobId> preemptor_of(JobId victim);
bool awaits_its_victims(JobId job);

/// Slurm would end them only when it next lets the job preempt, or checks time limits, which can
/// take half a minute. The scheduler's locks, and not within a select call.
void end_victims_past_their_grace(job_record_t& job);
void forget_finished_preemptions();

}  // namespace steward
