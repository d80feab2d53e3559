#include "slurm/spank/options.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "pbs/pbs_select.hpp"
#include "pbs/torque.hpp"
#include "slurm/glue.hpp"

extern "C" {
#include <slurm/spank.h>
}

// The client's own options, as an opaque object: its layout is never used here.
extern "C" {
extern __attribute__((weak, visibility("default"))) char opt;
bool slurm_option_isset(void* options, const char* name);
char* slurm_option_get(void* options, const char* name);
int slurm_option_set(void* options, const char* name, const char* value, bool is_early);
}

// NOLINTBEGIN(concurrency-mt-unsafe): options are read before any thread starts

namespace steward {
namespace {

constexpr std::size_t kLongestHeader = std::size_t{1} << 20;

bool is_given(const char* option) { return &opt != nullptr && slurm_option_isset(&opt, option); }

std::string inherited_variable(const OptionSpelling& option) {
  return "SLURM_SPANK_" + variable_of(option);
}

/// Asks the controller that `working_cluster_rec` names, or else the local one.
Result<void> require_job_submit(const std::string& cluster) {
  slurm_conf_t* conf = nullptr;
  if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS)
    return fail("cannot ask {} for its plugins: {}", cluster, slurm_strerror(errno));
  const std::unique_ptr<slurm_conf_t, void (*)(slurm_conf_t*)> owner(conf, free_conf);
  const Names plugins = split_list(view(conf->job_submit_plugins));
  if (has(plugins, "steward") || has(plugins, "job_submit/steward")) return {};
  return fail(
      "--node-spec, --flavor, --min-weight and --max-weight need job_submit/steward, which is not "
      "active on {}",
      cluster);
}

/// With -M, Slurm picks one of the clusters only later, so each must be able to obey.
Result<void> require_job_submit_at_destination() {
  char* names = &opt == nullptr ? nullptr : slurm_option_get(&opt, "clusters");
  if (names == nullptr) return require_job_submit("this cluster");
  SlurmList clusters = slurmdb_get_info_cluster(names);
  Result<void> result;
  if (clusters == nullptr) result = fail("cannot find the cluster '{}'", printable(names));
  xfree(names);
  slurmdb_cluster_rec_t* const local = working_cluster_rec;
  for_each_in<slurmdb_cluster_rec_t>(clusters, [&](slurmdb_cluster_rec_t& cluster) {
    working_cluster_rec = &cluster;
    if (result) result = require_job_submit(text("the cluster {}", view(cluster.name)));
  });
  working_cluster_rec = local;
  if (clusters != nullptr) list_destroy(clusters);
  return result;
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

bool is_inherited(const OptionSpelling& option, const char* value) {
  // The same text may come from an #SBATCH line, so only its address tells.
  return value != nullptr && value == std::getenv(inherited_variable(option).c_str());
}

void confine_to_this_job(spank_t spank, const JobOptions& options) {
  for (const OptionSpelling& option : kJobOptions) {
    const std::string name = variable_of(option);
    unsetenv(inherited_variable(option).c_str());
    if (std::getenv(name.c_str()) == nullptr) continue;
    unsetenv(name.c_str());
    // Slurm has let an inherited value replace the script's own.
    if (const auto& value = options.*option.field) {
      spank_job_control_setenv(spank, name.c_str(), value->c_str(), 1);
    } else {
      spank_job_control_unsetenv(spank, name.c_str());
    }
  }
}

Result<void> refuse_in_scrontab(const JobOptions& options) {
  if (!view(program_invocation_short_name).starts_with("scrontab")) return {};
  return terms_of(options).and_then([](const std::string& terms) -> Result<void> {
    return fail("scrontab does not send Steward's options; write -C {} instead",
                printable(terms, kLongestSpec));
  });
}

Result<void> prepare_submission(const JobOptions& options, bool is_srun) {
  if (is_srun &&
      (std::getenv("SLURM_JOB_ID") != nullptr || is_given("jobid") || is_given("no-allocate")))
    return fail(
        "Steward's options choose a job's nodes, not a step's; in an allocation use -w or -C");
  if (const auto terms = terms_of(options); !terms) return failure_of(terms);
  return require_job_submit_at_destination().and_then(
      [&] { return options.node_spec ? pass_on_ppn(*options.node_spec) : Result<void>(); });
}

std::optional<std::string> advice_on_script() {
  if (!view(program_invocation_short_name).starts_with("sbatch") || is_given("ignore-pbs"))
    return std::nullopt;
  // No plugin is told of the script, so take the first argument that is one.
  std::ifstream arguments("/proc/self/cmdline");
  std::string path;
  std::getline(arguments, path, '\0');
  while (std::getline(arguments, path, '\0')) {
    std::error_code unreadable;
    if (!std::filesystem::is_regular_file(path, unreadable)) continue;
    std::string header(kLongestHeader, '\0');
    std::ifstream file(path);
    file.read(header.data(), static_cast<std::streamsize>(header.size()));
    header.resize(static_cast<std::size_t>(file.gcount()));
    if (!header.starts_with("#!")) continue;
    const PbsScript script = read_pbs_script(header);
    // Later releases take more hosts than nodes.
    return script.nodes && !STEWARD_SLURM_SINCE(23, 11) ? advice_on_nodes(script)
                                                        : advice_on_select(script);
  }
  return std::nullopt;
}

}  // namespace steward

// NOLINTEND(concurrency-mt-unsafe)
