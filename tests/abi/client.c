// A program that links the public libslurm, as DRMAA and PySlurm do, has few of Slurm's symbols.
// Slurm loads the select plugin into it all the same, and prints an error if that fails.
//
// Usage: client STOCK_PLUGIN PLUGIN

#include <dlfcn.h>
#include <slurm/slurm.h>
#include <stdio.h>

enum { kSkipped = 77 };

int main(int argc, char** argv) {
  if (argc != 3 || slurm_api_version() == 0) return 2;
  // A release whose own plugin needs the controller loads none into clients.
  if (dlopen(argv[1], RTLD_LAZY) == NULL)
    return SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER) > 24 ? kSkipped : 2;
  if (dlopen(argv[2], RTLD_LAZY) != NULL) return 0;
  puts(dlerror());  // NOLINT(concurrency-mt-unsafe): one thread
  return 1;
}
