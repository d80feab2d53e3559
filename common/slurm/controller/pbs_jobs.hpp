#pragma once

// What a PBS script needs of job_submit, besides the edits that admission makes.

#include "slurm/glue.hpp"

namespace steward {

/// Whether the script's #PBS lines were passed over: by `--ignore-pbs`, or by a client other than
/// sbatch.
bool ignores_pbs(const job_desc_msg_t& request);

/// For a script with `#PBS -l nodes=` or `select=`: has its batch step write a node file, and
/// passes on `ompthreads`. Call it after the edits.
void mark_pbs_job(job_desc_msg_t& request);

}  // namespace steward
