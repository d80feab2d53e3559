// The SPANK plugin: four options for sbatch, srun and salloc, and a job's node file.
// Slurm carries the options to job_submit/steward, so no policy is needed here.

#include "slurm/plugin.hpp"

#include <fcntl.h>
#include <unistd.h>

// spank.h declares the hooks, and before 23.02 without C linkage.
#pragma GCC visibility push(default)
extern "C" {
#include <slurm/spank.h>
}
#pragma GCC visibility pop

#include "pbs/node_file.hpp"
#include "slurm/glue.hpp"
#include "slurm/spank/options.hpp"

using namespace steward;  // NOLINT(google-build-using-namespace)

STEWARD_PLUGIN("spank", "steward");

namespace {

constexpr int kFailed = -1;
constexpr std::size_t kLongestVariable = std::size_t{128} << 10;

JobOptions options;
bool has_read_options = false;

/// The node file of the step that this slurmstepd runs.
struct {
  std::string path;
  std::string lines;
} node_list;

int report(const Result<void>& result) {
  if (!result) log_error(result.error().message);
  return result ? 0 : kFailed;
}

template <typename Work>
int hook(const char* name, Work work) {
  return guarded(
      name, [] { return kFailed; }, [&] { return report(work()); });
}

int take_option(int index, const char* value, int is_remote) {
  return hook("a SPANK option", [&] {
    const OptionSpelling& option = kJobOptions.at(static_cast<std::size_t>(index));
    if (is_remote != 0 || is_inherited(option, value)) return Result<void>();
    options.*option.field = view(value);
    JobOptions alone;
    alone.*option.field = view(value);
    return refuse_in_scrontab(alone);
  });
}

std::string variable(spank_t spank, const std::string& name) {
  std::string buffer(kLongestVariable, '\0');
  const spank_err_t found =
      spank_getenv(spank, name.c_str(), buffer.data(), static_cast<int>(buffer.size()));
  return found == ESPANK_SUCCESS ? buffer.c_str() : "";
}

std::string job_id(spank_t spank) {
  std::uint32_t job = 0;
  spank_get_item(spank, S_JOB_ID, &job);
  return std::to_string(job);
}

/// Makes a new file in /tmp with the node list, and gives its path.
Result<std::string> write_node_list(spank_t spank) {
  std::string path = text("/tmp/steward-nodes.{}.XXXXXX", job_id(spank));
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) return fail("cannot create {}: {}", path, std::generic_category().message(errno));
  const std::string& lines = node_list.lines;
  const bool is_written =
      write(file, lines.data(), lines.size()) == static_cast<ssize_t>(lines.size());
  if (close(file) == 0 && is_written) return path;
  unlink(path.c_str());
  return fail("cannot write {}", path);
}

void announce_node_file(spank_t spank, const std::string& path) {
  for (const char* name : {"STEWARD_NODEFILE", "PBS_NODEFILE"})
    spank_setenv(spank, name, path.c_str(), 1);
}

/// Runs with the user's rights, in each step's slurmstepd.
Result<void> make_node_file(spank_t spank) {
  const Environment environment = [&](const std::string& name) { return variable(spank, name); };
  // A job that was submitted from inside another inherits its variables.
  if (environment("STEWARD_JOB_ID") != job_id(spank)) {
    if (environment("PBS_NODEFILE") == environment("STEWARD_NODEFILE"))
      spank_unsetenv(spank, "PBS_NODEFILE");
    spank_unsetenv(spank, "STEWARD_NODEFILE");
    if (environment(kPbsTasksVariable).empty()) return {};
    for (const auto& [name, value] : parts_of_pbs_job(environment))
      spank_setenv(spank, name.c_str(), value.c_str(), 1);
    spank_setenv(spank, "STEWARD_JOB_ID", job_id(spank).c_str(), 1);
  }
  spank_unsetenv(spank, kPbsTasksVariable);
  Result<std::string> lines = node_file(environment);
  if (!lines) return failure_of(lines);
  node_list.lines = std::move(*lines);
  return write_node_list(spank).map([&](const std::string& path) {
    node_list.path = path;
    announce_node_file(spank, path);
  });
}

/// Runs in each task, which may have a /tmp that slurmstepd does not see. Slurm removes that with
/// the job, so all tasks and steps there share one file.
Result<void> copy_node_file(spank_t spank) {
  if (node_list.lines.empty() || access(node_list.path.c_str(), R_OK) == 0) return {};
  const Result<std::string> made = write_node_list(spank);
  if (!made) return failure_of(made);
  const std::string shared = "/tmp/steward-nodes." + job_id(spank);
  announce_node_file(spank, rename(made->c_str(), shared.c_str()) == 0 ? shared : *made);
  return {};
}

}  // namespace

// In a client, each hook's fallback is to fail, so that no option is ever ignored.

STEWARD_EXPORT int slurm_spank_init(spank_t spank, int /*argc*/, char** /*argv*/) {
  const spank_context_t context = spank_context();
  if (context != S_CTX_LOCAL && context != S_CTX_ALLOCATOR && context != S_CTX_REMOTE) return 0;
  for (std::size_t i = 0; i < kJobOptions.size(); ++i) {
    const OptionSpelling& spelling = kJobOptions[i];
    spank_option option{const_cast<char*>(spelling.name),
                        const_cast<char*>(spelling.argument),
                        const_cast<char*>(spelling.help),
                        1,
                        static_cast<int>(i),
                        take_option};
    if (spank_option_register(spank, &option) != ESPANK_SUCCESS) return kFailed;
  }
  return 0;
}

STEWARD_EXPORT int slurm_spank_init_post_opt(spank_t spank, int /*argc*/, char** /*argv*/) {
  if (spank_context() != S_CTX_LOCAL && spank_context() != S_CTX_ALLOCATOR) return 0;
  has_read_options = true;
  const int result = hook("init_post_opt", [&] {
    const JobOptions given = std::exchange(options, {});  // A het job's next part starts afresh.
    confine_to_this_job(spank, given);
    return given.empty() ? Result<void>()
                         : prepare_submission(given, spank_context() == S_CTX_LOCAL);
  });
  // Slurm would go on if plugstack.conf calls this plugin optional.
  if (result != 0) std::exit(EXIT_FAILURE);  // NOLINT(concurrency-mt-unsafe): no thread yet
  return 0;
}

// On a node, a failure would drain it. So the job goes on, and its output has the error.

STEWARD_EXPORT int slurm_spank_user_init(spank_t spank, int /*argc*/, char** /*argv*/) {
  hook("user_init", [&] { return make_node_file(spank); });
  return 0;
}

STEWARD_EXPORT int slurm_spank_task_init(spank_t spank, int /*argc*/, char** /*argv*/) {
  hook("task_init", [&] { return copy_node_file(spank); });
  return 0;
}

STEWARD_EXPORT int slurm_spank_exit(spank_t /*spank*/, int /*argc*/, char** /*argv*/) {
  if (!node_list.path.empty()) unlink(node_list.path.c_str());
  if (spank_context() != S_CTX_ALLOCATOR || has_read_options) return 0;
  guarded("exit", [] {
    if (const auto advice = advice_on_script()) log_error(*advice);
  });
  return 0;
}
