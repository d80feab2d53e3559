// job_submit/heap: a job with a comment is refused with the megabytes that the controller has
// allocated and not freed. Unlike the resident size, this falls again when jobs are purged.

#include <malloc.h>
#include <slurm/slurm.h>
#include <src/common/xstring.h>

const char plugin_name[] = "Benchmark heap gauge";
const char plugin_type[] = "job_submit/heap";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void) { return 0; }
int fini(void) { return 0; }
int job_modify(void) { return 0; }

int job_submit(job_desc_msg_t* job, uint32_t submitter, char** message) {
  (void)submitter;
  if (job->comment == NULL) return 0;
  const struct mallinfo2 heap = mallinfo2();
  *message = xstrdup_printf("heap %.2f", (double)(heap.uordblks + heap.hblkhd) / (1 << 20));
  return -1;
}
