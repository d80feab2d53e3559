// `steward config`: the lines of slurm.conf that load the plugins and define the partitions.

#include <fstream>

#include "commands.hpp"
#include "site/conf_lines.hpp"

namespace steward {
namespace {

struct ConfigOptions {
  bool plugstack = false;
  std::string output;
};

constexpr std::string_view kHeading =
    "# Written by `steward config`. Include it at the end of slurm.conf.";

/// For each partition of a steward.conf, the keys that it has.
ByName<Names> partitions_in(const Names& lines) {
  ByName<Names> partitions;
  if (lines.empty() || trim(lines.front()) != kHeading) return partitions;
  for (const std::string& line : lines) {
    if (!line.starts_with("PartitionName=")) continue;
    const auto words = split(trim(line), ' ');
    Names& keys = partitions[std::string(words.front().substr(words.front().find('=') + 1))];
    for (const std::string_view word : words) {
      if (has(word, '=')) keys.emplace_back(word.substr(0, word.find('=')));
    }
  }
  return partitions;
}

Names lines_of(const std::string& path) {
  Names lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

/// The partitions that an earlier policy generated are not the site's, and have no say.
std::shared_ptr<const Site> without_stale(const Context& context, const ByName<Names>& earlier) {
  const Cluster& cluster = *context.site->cluster;
  std::vector<Partition> partitions = cluster.partitions();
  const auto is_stale = [&](const Partition& p) {
    return earlier.contains(p.name) && context.site->managed_named(p.name) == nullptr;
  };
  if (std::erase_if(partitions, is_stale) == 0) return context.site;
  return bind_site(context.site->policy,
                   std::make_shared<Cluster>(cluster.shared_nodes(), std::move(partitions),
                                             cluster.has_dynamic_nodes(), cluster.settings()),
                   context.roster);
}

void warn_of_losses(const ByName<Names>& earlier, const ByName<Names>& now) {
  for (const auto& [name, keys] : earlier) {
    const Names* kept = lookup(now, name);
    if (kept == nullptr) {
      print_error(
          text("warning: partition {} is dropped; reconfiguring ends every job that lists it",
               printable(name)));
      continue;
    }
    for (const std::string& key : keys) {
      if (std::none_of(kept->begin(), kept->end(),
                       [&](const std::string& other) { return same_word(key, other); }))
        print_error(text(
            "warning: partition {} loses its {}; to keep a setting, put it in partition_options",
            printable(name), printable(key)));
    }
  }
}

/// Ours go first: a Lua script then sees the routed job, and helpers the node's features.
std::string ours_first(Names ours, const Names& all, std::string_view separator) {
  for (const std::string& item : all) add_once(ours, item);
  return join(ours, separator);
}

Names config_lines(const Site& site, const Settings& settings) {
  Names folders = settings.plugin_dirs;
  std::erase_if(folders, [](std::string_view folder) {  // An install under another prefix.
    return folder.ends_with("/slurm-steward") || folder.ends_with("/slurm-steward/select");
  });
  const std::string plugin_dir =
      ours_first({plugin_folder() / "select", plugin_folder()}, folders, ":");
  Names lines{std::string(kHeading), "PluginDir=" + conf_value(plugin_dir),
              "NodeFeaturesPlugins=" + ours_first({"steward"}, settings.node_features_plugins, ","),
              "JobSubmitPlugins=" + ours_first({"steward"}, settings.job_submit_plugins, ",")};
  const ConfLines conf(site);
  for (const ManagedPartition& managed : site.managed) {
    if (!managed.is_adopted) lines.push_back(conf.line_of(managed));
  }
  return lines;
}

Result<void> replace_file(const std::string& path, const std::string& content) {
  const std::string temporary = path + ".new";
  std::ofstream file(temporary);
  if (!(file << content).flush() || std::rename(temporary.c_str(), path.c_str()) != 0) {
    return fail("cannot write {}: {}", printable(path), std::generic_category().message(errno));
  }
  return {};
}

Result<int> run_config(const Common& common, const ConfigOptions& options) {
  Names lines{"required " + (plugin_folder() / "spank_steward.so").string()};
  if (!options.plugstack) {
    const Result<Context> context = load_sound_context(common, Source::kConfiguration);
    if (!context) return failure_of(context);
    const Settings settings = configured_settings();
    if (settings.select_type != "select/cons_tres") {
      print_error(
          text("warning: SelectType is {}; the select wrapper works only with select/cons_tres",
               settings.select_type));
    }
    const ByName<Names> earlier = partitions_in(lines_of(options.output));
    lines = config_lines(*without_stale(*context, earlier), settings);
    warn_of_losses(earlier, partitions_in(lines));
  }
  if (!options.output.empty())
    return replace_file(options.output, join(lines, "\n") + '\n').map([] { return EXIT_SUCCESS; });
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
