#pragma once

namespace steward::simulator {

/// Records each job that Slurm has begun to preempt since the last call, and for whom.
void record_preemptions();

}  // namespace steward::simulator
