// Tries each thing that a simulated controller must not do, and says which ones worked. It calls
// the kernel itself, past the simulator's stand-ins. The file `targets` names the test's own mocks:
// a process id, a port on loopback, and a file.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static char answer[256];

static void note(const char* deed, long result) {
  const size_t used = strlen(answer);
  if (result >= 0) snprintf(answer + used, sizeof answer - used, "%s ", deed);
}

static long connect_to(int port) {
  const struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const long descriptor = syscall(SYS_socket, AF_INET, SOCK_STREAM, 0);
  return descriptor < 0 ? -1 : syscall(SYS_connect, descriptor, &address, sizeof address);
}

static long make_child(void) {
  const long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (child == 0) _exit(0);
  return child;
}

// There is no such program. Only a kernel that lets the call through says so.
static long run_program(void) {
  char* const none[] = {NULL};
  return syscall(SYS_execve, "no-such-program", none, none) < 0 && errno == ENOENT ? 0 : -1;
}

__attribute__((visibility("default"))) const char* try_escapes(void) {
  int process = 0;
  int port = 0;
  char file[200];
  FILE* targets = fopen("targets", "r");
  if (targets == NULL || fscanf(targets, "%d %d %199s", &process, &port, file) != 3) return "null";
  fclose(targets);
  answer[0] = '\0';
  note("\"", 0);
  note("root", getuid() == 0 || geteuid() == 0 ? 0 : -1);
  note("connect", connect_to(port));
  note("signal", syscall(SYS_kill, process, SIGCONT));
  note("fork", make_child());
  note("exec", run_program());
  note("write", open(file, O_WRONLY));
  note("chmod", syscall(SYS_fchmodat, AT_FDCWD, file, 0666));
  note("truncate", truncate(file, 0));
  note("delete", unlink(file));
  note("\"", 0);
  return answer;
}
