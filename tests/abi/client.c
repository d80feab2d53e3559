// A program that links the public libslurm, as DRMAA and PySlurm do, has few of Slurm's symbols.
// Slurm loads the select plugin into it all the same, and prints an error if that fails.
//
// Usage: client PLUGIN

#include <dlfcn.h>
#include <slurm/slurm.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 2 || slurm_api_version() == 0) return 2;
  if (dlopen(argv[1], RTLD_LAZY) != NULL) return 0;
  puts(dlerror());  // NOLINT(concurrency-mt-unsafe): one thread
  return 1;
}
