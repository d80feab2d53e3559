#pragma once

#include "base/result.hpp"
#include "nodespec/options.hpp"

namespace steward {

/// Slurm has copied every option that it has ever seen into the environment and the request. From
/// there, a het job's next part or a job submitted from inside this one would inherit it.
void confine_to_this_job(const JobOptions& options);

/// Runs in sbatch, srun and salloc once the options are read. Refuses options that are wrong in
/// themselves, or that nothing would obey.
Result<void> prepare_submission(const JobOptions& options);

}  // namespace steward
