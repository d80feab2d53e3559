// `steward config`: the lines of slurm.conf that load the plugins and define the partitions.

#include <fstream>

#include "commands.hpp"
#include "generated_conf.hpp"
#include "listings.hpp"
#include "plugin_order.hpp"
#include "site/open_nodes.hpp"

namespace steward {
namespace {

struct ConfigOptions {
  bool plugstack = false;
  std::string output;
};

void warn_of_losses(const GeneratedConf& earlier, const GeneratedConf& now) {
  ByName<const GeneratedPartition*> by_name;
  for (const GeneratedPartition& partition : now) by_name[partition.name] = &partition;
  for (const GeneratedPartition& partition : earlier) {
    const auto* kept = lookup(by_name, partition.name);
    if (kept == nullptr || has(partition.settings, Setting{"Alternate", std::string(kRetiredMark)}))
      continue;
    for (const Setting& setting : partition.settings) {
      if (std::ranges::none_of((*kept)->settings, [&](const Setting& other) {
            return same_word(setting.key, other.key);
          }))
        print_error(text(
            "warning: partition {} loses its {}; to keep a setting, put it in partition_options",
            printable(partition.name), printable(setting.key)));
    }
  }
}

/// What a retired partition must stay for. Nothing if it can go.
std::optional<std::string> awaited_by(const std::string& name, const Context& context,
                                      const std::optional<Listings>& listings) {
  if (!listings) return "the jobs that may list it, which only the controller can tell";
  if (context.live->cluster->find_partition(name) == nullptr) return std::nullopt;
  const Listers listers = listings->listing({name}, arrival_of(context.policy_path));
  if (listers.has_jobs()) return listers.describe_jobs();
  if (!listers.reservations.empty())
    return "reservation " + printable(listers.reservations.front());
  if (context.hidden.jobs || context.hidden.reservations)
    return "the jobs that PrivateData may hide";
  if (context.controller && context.controller->digest != context.digest.value_or("") &&
      !context.live->cluster->find_partition(name)->is_retired)
    return "the jobs that the controller may route there until it has taken this policy";
  return std::nullopt;
}

/// Adds the retired partitions that must stay to `lines`, and says what a reconfigure would end.
Result<void> see_jobs_through(const Common& common, Context context, const GeneratedConf& retired,
                              Names& lines) {
  // Whoever names another slurm.conf may be far from its controller.
  if (retired.empty() && !common.conf.empty()) return {};
  if (auto asked = add_controller(common, context); !asked) return asked;
  std::optional<Listings> listings;
  if (context.live && !retired.empty()) {
    auto loaded = Listings::load(context, *context.live, Listings::Freshness::kCurrent);
    if (!loaded) return failure_of(loaded);
    listings = std::move(*loaded);
  }
  for (const GeneratedPartition& partition : retired) {
    const std::optional<std::string> awaited = awaited_by(partition.name, context, listings);
    if (!awaited) continue;
    lines.push_back(retired_line(partition, *context.site->cluster));
    print_error("note: " + kept_note(partition.name, *awaited));
  }
  if (!context.live) return {};
  Names deleted = deleted_partitions(*context.live->cluster, *context.site->cluster);
  for (const GeneratedPartition& written : partitions_in(lines)) std::erase(deleted, written.name);
  return jobs_at_stake(context, *context.live, deleted, kDeletedCause).map([](const auto& line) {
    if (line) print_error("warning: " + *line);
  });
}

Result<int> run_config(const Common& common, const ConfigOptions& options) {
  Names lines{"required " + (plugin_folder() / "spank_steward.so").string()};
  if (!options.plugstack) {
    const Result<Context> context = load_sound_context(common, Source::kConfiguration);
    if (!context) return failure_of(context);
    Settings settings = configured_settings();
    settings.job_submit_plugins =
        job_submit_order(settings.job_submit_plugins, context->conf_path, options.output);
    for (const std::string& line : unfollowed_owners(*context->site))
      print_error("warning: " + line);
    if (settings.select_type != "select/cons_tres") {
      print_error(
          text("warning: SelectType is {}; the select wrapper works only with select/cons_tres",
               settings.select_type));
    }
    const std::optional<GeneratedConf> earlier = read_generated_conf(options.output);
    const GeneratedConf retired =
        retired_among(earlier ? *earlier : included_partitions(context->conf_path), *context->site,
                      *context->site->cluster);
    lines = config_lines(*with_retired(context->site, retired, context->roster), settings);
    if (earlier) warn_of_losses(*earlier, partitions_in(lines));
    if (!options.output.empty() && (earlier || !retired.empty())) {
      if (const auto seen = see_jobs_through(common, *context, retired, lines); !seen)
        return failure_of(seen);
    }
  }
  if (!options.output.empty())
    return write_file(options.output, join(lines, "\n") + '\n').map([] { return EXIT_SUCCESS; });
  common.style.json ? print_json({{"lines", lines}}) : print_line(join(lines, "\n"));
  return EXIT_SUCCESS;
}

}  // namespace

Command config_command() {
  static ConfigOptions options;
  return {
      "config",
      "Print the slurm.conf lines that the policy needs",
      {{"--plugstack", &options.plugstack, "Print the plugstack.conf line instead"},
       {"-o,--output", &options.output, "Replace this file, which slurm.conf may include", "FILE"}},
      [](const Common& common) { return run_config(common, options); }};
}

}  // namespace steward
