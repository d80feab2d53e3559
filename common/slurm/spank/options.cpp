#include "slurm/spank/options.hpp"

#include "slurm/glue.hpp"

// The client's own options, as an opaque object: its layout is never used here.
extern "C" {
extern __attribute__((weak, visibility("default"))) char opt;
bool slurm_option_isset(void* options, const char* name);
int dyn_spank_unset_job_env(const char* name);
int slurm_option_set(void* options, const char* name, const char* value, bool is_early);
}

namespace steward {
namespace {

Result<void> require_job_submit() {
  slurm_conf_t* conf = nullptr;
  if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS) {
    return fail("cannot ask the controller for its plugins: {}", slurm_strerror(errno));
  }
  const std::unique_ptr<slurm_conf_t, void (*)(slurm_conf_t*)> owner(conf, free_conf);
  const Names plugins = split_list(view(conf->job_submit_plugins));
  if (has(plugins, "steward") || has(plugins, "job_submit/steward")) return {};
  return fail(
      "--node-spec, --flavor, --min-weight and --max-weight need job_submit/steward, which is not "
      "active on this cluster");
}

/// srun lays out its tasks, and sbatch and salloc set SLURM_NTASKS, from their own options alone.
Result<void> pass_on_ppn(const std::string& text) {
  const Result<NodeSpec> spec = parse_node_spec(text);
  if (!spec) return failure_of(spec);
  const std::uint32_t ppn = spec->front().ppn;
  if (ppn <= 1) return {};
  if (&opt == nullptr) return fail("this client cannot take ppn from a node spec");
  if (!slurm_option_isset(&opt, "ntasks-per-node"))
    slurm_option_set(&opt, "ntasks-per-node", std::to_string(ppn).c_str(), false);
  return {};
}

}  // namespace

bool is_inherited(const OptionSpelling& option) {
  const std::string name = "SLURM_SPANK_" + variable_of(option);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread yet
  return std::getenv(name.c_str()) != nullptr && unsetenv(name.c_str()) == 0;
}

void confine_to_this_job(const JobOptions& options) {
  for (const OptionSpelling& option : kJobOptions) {
    const std::string name = variable_of(option);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread yet
    if (std::getenv(name.c_str()) == nullptr) continue;
    unsetenv(name.c_str());  // NOLINT(concurrency-mt-unsafe)
    if (!(options.*option.field)) dyn_spank_unset_job_env(name.c_str());
  }
}

Result<void> prepare_submission(const JobOptions& options) {
  if (const auto terms = terms_of(options); !terms) return failure_of(terms);
  return require_job_submit().and_then(
      [&] { return options.node_spec ? pass_on_ppn(*options.node_spec) : Result<void>(); });
}

}  // namespace steward
