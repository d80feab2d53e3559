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

#include "lang/node_file.hpp"
#include "slurm/glue.hpp"
#include "slurm/spank/options.hpp"

using namespace steward;  // NOLINT(google-build-using-namespace)

STEWARD_PLUGIN("spank", "steward");

namespace {

constexpr int kFailed = -1;
constexpr std::size_t kLongestVariable = std::size_t{128} << 10;

JobOptions options;
std::string node_file_path;

int report(const Result<void>& result) {
  if (!result) log_error(result.error().message);
  return result ? 0 : kFailed;
}

template <typename Work>
int hook(const char* name, Work work) {
  return guarded(
      name, [] { return kFailed; }, [&] { return report(work()); });
}

int take_option(int index, const char* value, int /*is_remote*/) {
  return hook("a SPANK option", [&] {
    const OptionSpelling& option = kJobOptions.at(static_cast<std::size_t>(index));
    if (!is_inherited(option)) options.*option.field = view(value);
    return Result<void>();
  });
}

bool is_step() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): options are read before any thread starts
  return spank_context() == S_CTX_LOCAL && std::getenv("SLURM_JOB_ID") != nullptr;
}

/// Runs with the user's rights, in each step's slurmstepd.
Result<void> write_node_file(spank_t spank) {
  std::string buffer(kLongestVariable, '\0');
  const Environment variable = [&](const std::string& name) {
    return std::string(spank_getenv(spank, name.c_str(), buffer.data(),
                                    static_cast<int>(buffer.size())) == ESPANK_SUCCESS
                           ? buffer.c_str()
                           : "");
  };
  std::uint32_t job = 0;
  spank_get_item(spank, S_JOB_ID, &job);
  // A job that was submitted from inside another inherits its variables.
  if (variable("STEWARD_JOB_ID") != std::to_string(job)) return {};
  const Result<std::string> lines = node_file(variable);
  if (!lines) return failure_of(lines);
  std::string path = text("/tmp/steward-nodes.{}.XXXXXX", job);
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) return fail("cannot create {}: {}", path, std::generic_category().message(errno));
  node_file_path = path;
  const bool is_written =
      write(file, lines->data(), lines->size()) == static_cast<ssize_t>(lines->size());
  if (close(file) != 0 || !is_written) return fail("cannot write {}", path);
  for (const char* name : {"STEWARD_NODEFILE", "PBS_NODEFILE"})
    spank_setenv(spank, name, path.c_str(), 1);
  return {};
}

}  // namespace

// Each hook's fallback is to fail, so that no option is ever ignored.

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

STEWARD_EXPORT int slurm_spank_init_post_opt(spank_t /*spank*/, int /*argc*/, char** /*argv*/) {
  if (spank_context() != S_CTX_LOCAL && spank_context() != S_CTX_ALLOCATOR) return 0;
  return hook("init_post_opt", []() -> Result<void> {
    const JobOptions given = std::exchange(options, {});  // A het job's next part starts afresh.
    confine_to_this_job(given);
    if (given.empty()) return {};
    if (is_step())
      return fail(
          "Steward's options choose a job's nodes, not a step's; in an allocation use -w or -C");
    return prepare_submission(given);
  });
}

STEWARD_EXPORT int slurm_spank_user_init(spank_t spank, int /*argc*/, char** /*argv*/) {
  // A failure here would drain the node, so the job goes on, and its output has the error.
  hook("user_init", [&] { return write_node_file(spank); });
  return 0;
}

STEWARD_EXPORT int slurm_spank_exit(spank_t /*spank*/, int /*argc*/, char** /*argv*/) {
  if (!node_file_path.empty()) unlink(node_file_path.c_str());
  return 0;
}
