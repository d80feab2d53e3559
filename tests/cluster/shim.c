// Preloaded into slurmctld, to make the world misbehave. In the folder $CLUSTER:
//   hang   while this file exists, Steward's look-ups of users do not return
//   fail   holds N: while it exists, every Nth C++ allocation fails. Slurm itself makes none.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <pwd.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { kPathSize = 4096 };

static const char* path_of(const char* name, char* path) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
  snprintf(path, kPathSize, "%s/%s", getenv("CLUSTER"), name);
  return path;
}

// Slurm's own look-ups are left alone: they stall a stock controller just the same.
int getpwuid_r(uid_t uid, struct passwd* entry, char* buffer, size_t size, struct passwd** found) {
  char thread[16] = "";
  char path[kPathSize];
  pthread_getname_np(pthread_self(), thread, sizeof thread);
  while (strncmp(thread, "steward", 7) == 0 && access(path_of("hang", path), F_OK) == 0)
    usleep(10000);
  __typeof__(getpwuid_r)* real = dlsym(RTLD_NEXT, "getpwuid_r");
  return real(uid, entry, buffer, size, found);
}

static unsigned long failure_period(void) {
  char path[kPathSize];
  char line[32] = "";
  FILE* file = fopen(path_of("fail", path), "re");
  if (file == NULL) return 0;
  const unsigned long period = fgets(line, sizeof line, file) == NULL ? 0 : strtoul(line, NULL, 10);
  fclose(file);
  return period;
}

void* operator_new(size_t size) __asm__("_Znwm");

void* operator_new(size_t size) {
  static atomic_ulong calls;
  const int error = errno;
  const unsigned long period = failure_period();
  errno = error;
  if (period != 0 && ++calls % period == 0) {
    void (*throw_bad_alloc)(void) =
        dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), "_ZSt17__throw_bad_allocv");
    throw_bad_alloc();
  }
  void* (*real)(size_t) = dlsym(RTLD_NEXT, "_Znwm");
  return real != NULL ? real(size) : malloc(size);
}
