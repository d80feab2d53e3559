// Submits many jobs through libslurm, which is far quicker than one sbatch each. Run as root.
//
// Usage: submit UID COUNT [KEY=VALUE...]
//   partition, features, nodes, minutes, tmp   as for sbatch; jobs take whole nodes
//   cpus=N       take only N CPUs of each node
//   hold=1       submit them held
//   users=N      cycle through N uids, from UID
//   allocate=1   make allocations without a script, as salloc --no-shell does
//   terms=N      give job i the filter weight<1000+(i mod N)
//   dependency=D as for sbatch; job i is then named after i mod 1000
//   probe=JOBID  submit nothing, but ask for that job every 20 ms
// Prints each submission's microseconds.

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char* option(char** argv, const char* key, char* fallback) {
  for (; *argv != NULL; ++argv) {
    if (strncmp(*argv, key, strlen(key)) == 0 && (*argv)[strlen(key)] == '=')
      return *argv + strlen(key) + 1;
  }
  return fallback;
}

static uint32_t number(const char* text) { return (uint32_t)strtoul(text, NULL, 10); }

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int send_job(job_desc_msg_t* job, uint32_t is_allocation) {
  if (is_allocation) {
    // Newer releases give an allocation to the caller, whatever user it names.
    if (setegid(job->group_id) != 0 || seteuid(job->user_id) != 0) return SLURM_ERROR;
    resource_allocation_response_msg_t* answer = NULL;
    const int result = slurm_allocate_resources(job, &answer);
    slurm_free_resource_allocation_response_msg(answer);
    return seteuid(0) == 0 ? result : SLURM_ERROR;
  }
  submit_response_msg_t* answer = NULL;
  job->script = "#!/bin/sh\nexec sleep 1000\n";
  const int result = slurm_submit_batch_job(job, &answer);
  slurm_free_submit_response_response_msg(answer);
  return result;
}

static int probe(uint32_t job, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    job_info_msg_t* answer = NULL;
    const double start = microseconds();
    if (slurm_load_job(&answer, job, 0) != SLURM_SUCCESS) return 1;
    printf("%.0f\n", microseconds() - start);
    slurm_free_job_info_msg(answer);
    usleep(20000);
  }
  return 0;
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  slurm_init(NULL);
  if (option(argv, "probe", NULL) != NULL)
    return probe(number(option(argv, "probe", "")), number(argv[2]));
  char* environment[] = {"PATH=/usr/bin", NULL};
  const uint32_t terms = number(option(argv, "terms", "0"));
  for (uint32_t i = 0; i < number(argv[2]); ++i) {
    char term[32];
    snprintf(term, sizeof term, "weight<%u", terms == 0 ? 0 : 1000 + i % terms);
    job_desc_msg_t job;
    slurm_init_job_desc_msg(&job);
    job.user_id = number(argv[1]) + i % number(option(argv, "users", "1"));
    job.group_id = 65534;
    char name[32];
    job.dependency = option(argv, "dependency", NULL);
    snprintf(name, sizeof name, "load%u", job.dependency == NULL ? 0 : i % 1000);
    job.name = name;
    job.work_dir = "/";
    job.std_out = "/dev/null";
    job.environment = environment;
    job.env_size = 1;
    if (option(argv, "cpus", NULL) == NULL) {
      job.shared = JOB_SHARED_NONE;
    } else {
      job.cpus_per_task = job.pn_min_cpus = (uint16_t)number(option(argv, "cpus", ""));
      job.bitflags |= JOB_CPUS_SET;
    }
    job.partition = option(argv, "partition", NULL);
    job.features = terms != 0 ? term : option(argv, "features", NULL);
    job.min_nodes = job.max_nodes = number(option(argv, "nodes", "1"));
    job.time_limit = number(option(argv, "minutes", "60"));
    if (option(argv, "tmp", NULL) != NULL) job.pn_min_tmp_disk = number(option(argv, "tmp", ""));
    if (option(argv, "hold", NULL) != NULL) job.priority = 0;
    const double start = microseconds();
    if (send_job(&job, number(option(argv, "allocate", "0"))) != SLURM_SUCCESS) {
      slurm_perror("submit");
      return 1;
    }
    printf("%.0f\n", microseconds() - start);
  }
  return 0;
}
