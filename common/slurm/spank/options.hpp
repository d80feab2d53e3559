#pragma once

// The SPANK plugin's work in sbatch, srun, salloc and scrontab: each of Steward's options either
// reaches a controller that applies it, or is refused here.

#include "base/result.hpp"
#include "lang/job_options.hpp"

struct spank_handle;

namespace steward {

// Slurm hands a job's options down through the environment: to a het job's next part, to steps,
// and to jobs submitted from inside. Ours are for one job alone.

/// Whether Slurm is offering `value` from the environment.
bool is_inherited(const OptionSpelling& option, const char* value);
/// Leaves in the request exactly the options that were given for it.
void confine_to_this_job(spank_handle* spank, const JobOptions& options);

/// scrontab reads an option, but never sends it. The error gives the constraint that works there.
Result<void> refuse_in_scrontab(const JobOptions& options);

/// Runs once the options are read. Refuses options that are wrong in themselves, or that nothing
/// would obey.
Result<void> prepare_submission(const JobOptions& options, bool is_srun);

/// For an sbatch that has stopped while it read its options: what to write in place of a
/// `#PBS -l` line that it cannot read.
std::optional<std::string> advice_on_script();

}  // namespace steward
