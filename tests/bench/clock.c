// Built twice, as job_submit/before and job_submit/after. The second appends the microseconds
// between them to $CLUSTER/clock. The start travels in a field of the job that no test uses.

#include <fcntl.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char plugin_name[] = "Benchmark clock";
const char plugin_type[] = "job_submit/" SIDE;
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static uint32_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint32_t)(now.tv_sec * 1000000000 + now.tv_nsec);
}

int init(void) { return 0; }
int fini(void) { return 0; }
int job_modify(void) { return 0; }

int job_submit(job_desc_msg_t* job) {
  if (strcmp(SIDE, "before") == 0) {
    job->wait4switch = nanoseconds();
    return 0;
  }
  const uint32_t elapsed = nanoseconds() - job->wait4switch;
  job->wait4switch = NO_VAL;
  char path[4096];
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
  snprintf(path, sizeof path, "%s/clock", getenv("CLUSTER"));
  const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  dprintf(file, "%.2f\n", elapsed / 1e3);
  close(file);
  return 0;
}
