#include "run.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <deque>
#include <fstream>
#include <iostream>

#include "confine.hpp"
#include "scratch.hpp"

namespace steward::simulator {
namespace {

/// A live controller on the same host comes first.
constexpr int kNiceness = 10;

/// The run's core: the one that this process is on, or the next ones that it may use.
int core_for(std::size_t position) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  static const int first = sched_getcpu();
  int core = first;
  while (position > 0) position -= CPU_ISSET(core = (core + 1) % CPU_SETSIZE, &allowed) ? 1 : 0;
  return core;
}

// Handing the turn to a thread on another core takes several times as long. As a batch process, the
// thread that gets it does not push aside the one that is about to wait.
void keep_to(int core) {
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_BATCH, &no_priority);
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  sched_setaffinity(0, sizeof only, &only);
}

Result<void> become_controller(const Run& run, int records, int core, pid_t parent) {
  const rlimit no_core_dump{};
  if (chdir(run.folder.c_str()) != 0 || dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) < 0 ||
      dup2(records, STDOUT_FILENO) < 0 ||
      dup2(open("log", O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR), STDERR_FILENO) < 0 ||
      setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
      setrlimit(RLIMIT_CORE, &no_core_dump) != 0)
    return fail("cannot start it: {}", std::generic_category().message(errno));
  setpriority(PRIO_PROCESS, 0, kNiceness);
  keep_to(core);
  // LD_PRELOAD cannot hold a path with a space or a colon.
  Names links;
  for (const std::filesystem::path& library : run.libraries)
    std::filesystem::create_symlink(library, links.emplace_back(text("./{}.so", links.size())));
  Names variables{"SLURM_CONF=/proc/self/cwd/slurm.conf", "LD_PRELOAD=" + join(links, ":"),
                  "GLIBC_TUNABLES=glibc.malloc.tcache_count=1000:glibc.malloc.arena_max=1"};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread
  if (const char* zone = std::getenv("TZ")) variables.push_back(text("TZ={}", zone));
  std::vector<char*> environment;
  for (std::string& variable : variables) environment.push_back(variable.data());
  environment.push_back(nullptr);
  if (auto confined = confine_to(run.folder); !confined) return confined;
  execle(STEWARD_SLURMCTLD, "slurmctld", "-D", "-c", nullptr, environment.data());
  return fail("cannot run {}: {}", STEWARD_SLURMCTLD, std::generic_category().message(errno));
}

class Controller {
 public:
  Controller(const Run& run, int core) : run_(run) {
    std::array<int, 2> ends{};
    const pid_t parent = getpid();
    if (pipe2(ends.data(), O_CLOEXEC) != 0 || (id_ = fork()) < 0)
      throw std::system_error(errno, std::generic_category(), "cannot start a controller");
    if (id_ == 0) {
      try {
        const Result<void> failed = become_controller(run, ends[1], core, parent);
        std::cerr << "fatal: " << failed.error().message << '\n';
      } catch (const std::exception& fault) {
        std::cerr << "fatal: " << fault.what() << '\n';
      }
      _exit(EXIT_FAILURE);
    }
    add_writer(id_);
    close(ends[1]);
    records_ = ends[0];
  }
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  ~Controller() {
    if (records_ >= 0) stop();
  }

  /// Negative once it has ended.
  [[nodiscard]] int descriptor() const { return records_; }

  Result<void> read_records() {
    std::array<char, 1 << 16> chunk{};
    const ssize_t size = read(records_, chunk.data(), chunk.size());
    if (size <= 0) return fail("the simulated controller of {} {}", run_.name, cause_of(stop()));
    unread_.append(chunk.data(), size);
    std::size_t begin = 0;
    for (std::size_t end = 0; (end = unread_.find('\n', begin)) != std::string::npos;
         begin = end + 1) {
      const Json record = Json::parse(std::string_view(unread_).substr(begin, end - begin));
      if (record["is"] == "failure") return fail("{}", record["text"].get<std::string>());
      run_.on_record(record);
      if (record["is"] == "finish") stop();
    }
    unread_.erase(0, begin);
    return {};
  }

 private:
  int stop() {
    close(std::exchange(records_, -1));
    return end_writer(id_);
  }

  [[nodiscard]] std::string cause_of(int status) const {
    if (WIFSIGNALED(status)) return text("ended with signal {}", WTERMSIG(status));
    const Names errors = errors_of(run_);
    return errors.empty() ? "stopped" : "stopped: " + printable(errors.back(), 400);
  }

  const Run& run_;
  pid_t id_ = 0;
  int records_ = -1;
  std::string unread_;
};

}  // namespace

Result<void> run_all(const std::vector<Run>& runs) {
  if (access(STEWARD_SLURMCTLD, X_OK) != 0)
    return fail("a simulation runs {}, which is not installed on this host", STEWARD_SLURMCTLD);
  std::deque<Controller> controllers;
  for (const Run& run : runs) {
    for (const std::filesystem::path& library : run.libraries) {
      if (access(library.c_str(), F_OK) != 0 && errno == ENOENT)
        return fail("a simulation needs {}, which comes with the package for controllers",
                    printable(library.string()));
      if (access(library.c_str(), R_OK) != 0)
        return fail("a simulation runs without root's rights, and cannot read {}: {}",
                    printable(library.string()), std::generic_category().message(errno));
    }
    controllers.emplace_back(run, core_for(controllers.size()));
  }
  for (;;) {
    std::vector<pollfd> waits;
    waits.reserve(controllers.size());
    for (const Controller& controller : controllers)
      waits.push_back({controller.descriptor(), POLLIN, 0});
    if (std::ranges::all_of(waits, [](const pollfd& wait) { return wait.fd < 0; })) return {};
    if (poll(waits.data(), waits.size(), -1) < 0) continue;
    for (std::size_t i = 0; i < waits.size(); ++i) {
      if (waits[i].revents == 0) continue;
      if (auto read = controllers[i].read_records(); !read) return read;
    }
  }
}

Names errors_of(const Run& run) {
  Names errors;
  std::ifstream log(run.folder / "log");
  for (std::string line; std::getline(log, line);) {
    for (const std::string_view mark : {"error: ", "fatal: "}) {
      if (const std::size_t at = line.find(mark); at != std::string::npos)
        errors.push_back(line.substr(at + mark.size()));
    }
  }
  return errors;
}

}  // namespace steward::simulator
