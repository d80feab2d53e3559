// Preloaded into a slurmctld before 25.05, to mend faults of Slurm's own that would fail a test now
// and then, with or without Steward.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

// On its way to a shutdown or a reconfigure, the main thread writes to slurmscriptd and only then
// waits for the answer. It misses one that is quick, and waits for ever. POSIX lets a wait end
// without a signal, so the main thread's waits end after a while.
int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  enum { kMainThreadSeconds = 2, kOtherThreadSeconds = 365 * 24 * 3600 };
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += gettid() == getpid() ? kMainThreadSeconds : kOtherThreadSeconds;
  const int result = pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &deadline);
  return result == ETIMEDOUT ? 0 : result;
}

// Without slurmdbd, Slurm 23.11 and 24.05 take an old errno for a failure of this call. The main
// scheduler then calls every account invalid, and only backfill starts jobs.
void* acct_storage_g_get_connection(int number, uint16_t* flags, bool rollback, char* cluster) {
  __typeof__(acct_storage_g_get_connection)* real = dlsym(RTLD_NEXT, __func__);
  errno = 0;
  return real(number, flags, rollback, cluster);
}
