#include <fstream>

#include "commands.hpp"
#include "site/layout.hpp"

namespace steward {
namespace {

struct ConfigOptions {
  bool plugstack = false;
  std::string output;
};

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
  Names lines{"# Written by `steward config`. Include it at the end of slurm.conf.",
              "PluginDir=" + conf_value(plugin_dir),
              "NodeFeaturesPlugins=" + ours_first({"steward"}, settings.node_features_plugins, ","),
              "JobSubmitPlugins=" + ours_first({"steward"}, settings.job_submit_plugins, ",")};
  for (const ManagedPartition& lane : site.managed) {
    if (!lane.is_adopted) lines.push_back(partition_line(site.nodes(), lane.wanted));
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
    lines = config_lines(*context->site, settings);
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
