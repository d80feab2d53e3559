// job_submit/minimal: the least that a plugin which routes can do. It gives each job one partition.

#include <slurm/slurm.h>

extern char* slurm_xstrdup(const char* text);

const char plugin_name[] = "Benchmark floor";
const char plugin_type[] = "job_submit/minimal";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void) { return 0; }
int fini(void) { return 0; }
int job_modify(void) { return 0; }

int job_submit(job_desc_msg_t* job) {
  if (job->partition == NULL) job->partition = slurm_xstrdup("steward-any");
  return 0;
}
