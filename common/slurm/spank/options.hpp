#pragma once

#include "base/result.hpp"
#include "nodespec/options.hpp"

namespace steward {

/// Runs in sbatch, srun and salloc once the options are read. Refuses options that are wrong in
/// themselves, or that nothing would obey.
Result<void> prepare_submission(const JobOptions& options);

}  // namespace steward
