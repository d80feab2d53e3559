// The part of `steward check --policy` that tells how to put a valid draft in force.

#include "checks.hpp"
#include "reserve_scontrol.hpp"
#include "site/drift.hpp"
#include "slurm/client/includes.hpp"

namespace steward {
namespace {

namespace fs = std::filesystem;

/// The steward.conf that slurm.conf includes, if there is one.
std::optional<fs::path> included_conf(const fs::path& slurm_conf) {
  for (const fs::path& path : includes_of(slurm_conf)) {
    if (read_generated_conf(path)) return path;
  }
  return std::nullopt;
}

/// Whether the file has other partitions than the site needs, those that are retired aside.
bool is_outdated(const fs::path& conf, const Site& site) {
  GeneratedConf written = read_generated_conf(conf).value_or(GeneratedConf());
  std::erase_if(written, [](const GeneratedPartition& partition) {
    return has(partition.settings, Setting{"Alternate", std::string(kRetiredMark)});
  });
  return !std::ranges::equal(
      written, partitions_in(config_lines(site, configured_settings())),
      [](const auto& a, const auto& b) { return a.name == b.name && a.settings == b.settings; });
}

}  // namespace

Names steps_for_draft(const Context& context, const Site& configured,
                      const std::optional<Plugins>& active) {
  const fs::path folder = fs::absolute(context.conf_path).parent_path();
  const fs::path policy = folder / "steward.yaml";
  const std::optional<fs::path> included = included_conf(context.conf_path);
  const Settings settings = configured_settings();
  const bool is_enabled = included || has(settings.job_submit_plugins, "steward") ||
                          has(settings.node_features_plugins, "steward");
  const bool needs_lines =
      included ? is_outdated(*included, configured) : !is_enabled || missing_partitions(configured);
  const bool needs_restart =
      !is_enabled || (active && !configured.policy->plugins.missing(*active).empty());
  const bool lags = context.live && (missing_partitions(*context.site) ||
                                     !partition_drift(*context.site).errors.empty());

  Names steps;
  std::error_code error;
  if (!fs::equivalent(context.policy_path, policy, error))
    steps.push_back(for_a_shell({"mv", context.policy_path.string(), policy.string()}));
  if (needs_lines) {
    steps.push_back(for_a_shell(
        {"steward", "config", "-o", included.value_or(folder / "steward.conf").string()}));
    if (!included && !lacks_steward_conf())
      steps.emplace_back("add 'Include steward.conf' at the end of slurm.conf");
    steps.emplace_back(included ? "give steward.conf to every host"
                                : "give both files to every host");
  }
  if (needs_restart || needs_lines || lags)
    steps.emplace_back(needs_restart ? "restart slurmctld, and slurmd on the nodes"
                                     : "scontrol reconfigure");
  if (!steps.empty()) steps.emplace_back("steward check");
  return steps;
}

}  // namespace steward
