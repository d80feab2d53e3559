// What a controller expects of the world outside it: sockets, name servers, authentication and
// slurmscriptd. None of them is there, and each seems to work.

#include <fcntl.h>
#include <netdb.h>

#include <climits>
#include <cstdarg>
#include <cstdio>
#include <utility>

#include "stand_in.hpp"

namespace steward::simulator {
namespace {

/// Gives zeros, which is Slurm's code for success, and takes whatever is written.
int open_zeros() { return open("/dev/zero", O_RDWR | O_CLOEXEC); }

constexpr int kCredentialSeconds = 120;  // Slurm's default. A requeued job waits this long.
char some_credential = 0;

}  // namespace

#define SUCCEEDS(name) \
  STAND_IN(int, name, ()) { return 0; }

SUCCEEDS(fsync)
SUCCEEDS(chown)
SUCCEEDS(mpi_g_daemon_init)
SUCCEEDS(threadpool_init)

SUCCEEDS(conmgr_init)
SUCCEEDS(conmgr_run)
SUCCEEDS(conmgr_add_work)
SUCCEEDS(conmgr_process_fd_listen)
SUCCEEDS(conmgr_quiesce_fd)
SUCCEEDS(conmgr_unquiesce_fd)
STAND_IN(int, slurm_init_msg_engine_port, ()) { return open_zeros(); }

STAND_IN(int, getaddrinfo,
         (const char* /*host*/, const char* port, const addrinfo* /*hints*/, addrinfo** found)) {
  const addrinfo numeric{
      .ai_flags = AI_NUMERICHOST, .ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  return ORIGINAL(getaddrinfo)("127.0.0.1", port, &numeric, found);
}
STAND_IN(int, getnameinfo,
         (const void* /*address*/, socklen_t /*length*/, char* host, socklen_t size)) {
  std::snprintf(host, size, "localhost");
  return 0;
}

// SchedMD's own packages leave auth/none and cred/none out, so no such plugin is loaded.
SUCCEEDS(slurm_auth_init)
SUCCEEDS(auth_g_init)
SUCCEEDS(cred_g_init)
SUCCEEDS(slurm_cred_destroy)
STAND_IN(void*, slurm_cred_create, ()) { return &some_credential; }
STAND_IN(void*, slurm_cred_creator_ctx_create, ()) { return &some_credential; }
STAND_IN(int, cred_expiration, ()) { return kCredentialSeconds; }
STAND_IN(int, slurm_cred_ctx_get, (void* /*context*/, int option, ...)) {
  std::va_list more;
  va_start(more, option);
  *va_arg(more, int*) = kCredentialSeconds;
  va_end(more);
  return 0;
}

// The controller forks once, for slurmscriptd, and then reads from a pipe that it has started well.
STAND_IN(int, pipe, (int* ends)) {
  ends[0] = open_zeros();
  ends[1] = open_zeros();
  return 0;
}
STAND_IN(pid_t, fork, ()) {
  static bool has_forked = false;
  return std::exchange(has_forked, true) ? ORIGINAL(fork)() : INT_MAX;
}

}  // namespace steward::simulator
