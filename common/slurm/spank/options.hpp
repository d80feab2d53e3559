#pragma once

#include "base/result.hpp"
#include "lang/job_options.hpp"

namespace steward {

// Slurm hands a job's options down through the environment: to a het job's next part, to steps,
// and to jobs submitted from inside. Ours are for one job alone.

/// Whether Slurm is offering the option from the environment, which it does first and once.
bool is_inherited(const OptionSpelling& option);
/// Takes out of the request the options that were not given for it.
void confine_to_this_job(const JobOptions& options);

/// Runs in sbatch, srun and salloc once the options are read. Refuses options that are wrong in
/// themselves, or that nothing would obey.
Result<void> prepare_submission(const JobOptions& options);

}  // namespace steward
