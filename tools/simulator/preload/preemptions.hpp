#pragma once

#include "slurm.hpp"

namespace steward::simulator {

/// With what the select plugin has answered for a job that is to start now.
void name_victims(const job_record_t& preemptor, SlurmList victims);

/// Records each job that Slurm has begun to preempt since the last call, and for whom.
void record_preemptions();

}  // namespace steward::simulator
