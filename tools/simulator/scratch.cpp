#include "scratch.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "base/strings.hpp"

namespace steward::simulator {
namespace {

constexpr std::array kEndingSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};

std::array<volatile std::sig_atomic_t, 4> writers;
pid_t owner = 0;
pid_t janitor = 0;
int lifeline = -1;

[[noreturn]] void clean_up_after(int other_end, const std::filesystem::path& folder) {
  setsid();  // Out of reach of Ctrl-C, and of a kill of the whole process group.
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  for (char unused = 0; read(other_end, &unused, 1) < 0 && errno == EINTR;) continue;
  // If the parent was killed, its other children may write for a moment longer.
  for (int tries = 0; tries < 50; ++tries) {
    std::error_code error;
    std::filesystem::remove_all(folder, error);
    if (!error) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  _exit(0);
}

/// Safe in a signal handler.
void await_clean_up() {
  if (getpid() != owner) return;
  for (const auto& writer : writers) {
    if (writer != 0) end_writer(writer);
  }
  close(lifeline);
  waitpid(janitor, nullptr, 0);
}

void end_by(int number) {
  await_clean_up();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

Result<std::filesystem::path> make_scratch_folder() {
  const char* chosen = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): there is one thread
  // Root's own TMPDIR is closed to the user that root has become.
  const std::filesystem::path parent = std::filesystem::absolute(
      chosen != nullptr && access(chosen, W_OK | X_OK) == 0 ? chosen : "/tmp");
  std::string name = parent / "steward-simulate.XXXXXX";
  sigset_t ending;
  sigset_t before;
  sigemptyset(&ending);
  for (const int number : kEndingSignals) sigaddset(&ending, number);
  pthread_sigmask(SIG_BLOCK, &ending, &before);
  std::array<int, 2> ends{};
  const bool is_made = pipe2(ends.data(), O_CLOEXEC) == 0 && mkdtemp(name.data()) != nullptr;
  if (is_made && (janitor = fork()) == 0) {
    close(ends[1]);
    clean_up_after(ends[0], name);
  }
  const int error = errno;
  if (janitor > 0) {
    owner = getpid();
    lifeline = ends[1];
    std::atexit(await_clean_up);
    for (const int number : kEndingSignals) {
      // nohup ignores SIGHUP, and should go on doing so.
      if (std::signal(number, end_by) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
    }
  } else if (is_made) {
    rmdir(name.c_str());
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (janitor > 0) return name;
  return fail("cannot make a folder in {}: {}", printable(parent.string()),
              std::generic_category().message(error));
}

void add_writer(pid_t child) { *std::ranges::find(writers, 0) = child; }

int end_writer(pid_t child) {
  int status = 0;
  kill(child, SIGKILL);
  *std::ranges::find(writers, child) = 0;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace steward::simulator
