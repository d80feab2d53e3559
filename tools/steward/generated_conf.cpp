#include "generated_conf.hpp"

#include <fstream>

#include "site/conf_lines.hpp"
#include "slurm/client/includes.hpp"

namespace steward {
namespace {

/// Up to a comment.
std::vector<Setting> settings_in(std::string_view line) {
  Names words{""};
  bool is_quoted = false;
  bool is_escaped = false;
  for (const char c : line) {
    if (c == '#' && !is_escaped) break;
    is_escaped = c == '\\' && !is_escaped;
    if (c == '"') is_quoted = !is_quoted;
    if (is_quoted || static_cast<unsigned char>(c) > ' ') {
      words.back() += c;
    } else {
      words.emplace_back();
    }
  }
  std::vector<Setting> settings;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals != std::string::npos)
      settings.push_back({word.substr(0, equals), word.substr(equals + 1)});
  }
  return settings;
}

/// Its `Nodes=`, without the nodes and NodeSets that slurm.conf no longer has.
std::string remaining_nodes(const GeneratedPartition& partition, std::string hostlist,
                            const Cluster& cluster) {
  std::erase(hostlist, '"');
  const auto found = cluster.nodes().search(hostlist);
  const Partition* known = cluster.find_partition(partition.name);
  Names terms = known == nullptr ? Names() : known->open_terms;
  if (found && !found->nodes.empty())
    terms.insert(terms.begin(), cluster.nodes().hostlist(found->nodes));
  return join(terms);
}

/// Slurm takes the first select plugin that it finds, and asks the features plugins in turn.
std::string ours_first(Names ours, const Names& all, std::string_view separator) {
  for (const std::string& item : all) add_once(ours, item);
  return join(ours, separator);
}

}  // namespace

Names config_lines(const Site& site, const Settings& settings) {
  Names folders = settings.plugin_dirs;
  std::erase_if(folders, [](std::string_view folder) {  // An install under another prefix.
    return folder.ends_with("/slurm-steward") || folder.ends_with("/slurm-steward/select");
  });
  const std::string plugin_dir =
      ours_first({plugin_folder() / "select", plugin_folder()}, folders, ":");
  Names job_submit = settings.job_submit_plugins;
  add_once(job_submit, std::string("steward"));
  Names lines{std::string(kGeneratedHeading), "PluginDir=" + conf_value(plugin_dir),
              "NodeFeaturesPlugins=" + ours_first({"steward"}, settings.node_features_plugins, ","),
              "JobSubmitPlugins=" + join(job_submit)};
  const ConfLines conf(site);
  for (const ManagedPartition& managed : site.managed) {
    if (!managed.is_adopted) lines.push_back(conf.line_of(managed));
  }
  return lines;
}

GeneratedConf partitions_in(const Names& lines) {
  GeneratedConf partitions;
  for (const std::string& line : lines) {
    const std::vector<Setting> settings = settings_in(line);
    if (!settings.empty() && same_word(settings.front().key, "PartitionName"))
      partitions.push_back({settings.front().value, {settings.begin() + 1, settings.end()}});
  }
  return partitions;
}

std::optional<GeneratedConf> read_generated_conf(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  Names lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  // A configuration manager may have put a banner of its own first.
  const auto is_heading = [](const std::string& line) {
    return trim(line).ends_with(kGeneratedHeading);
  };
  return std::ranges::any_of(lines, is_heading) ? std::optional(partitions_in(lines))
                                                : std::nullopt;
}

GeneratedConf included_partitions(const std::filesystem::path& slurm_conf) {
  for (const std::filesystem::path& path : includes_of(slurm_conf)) {
    if (auto partitions = read_generated_conf(path)) return std::move(*partitions);
  }
  return {};
}

GeneratedConf retired_among(GeneratedConf earlier, const Site& site, const Cluster& configured) {
  std::erase_if(earlier, [&](const GeneratedPartition& partition) {
    return site.managed_named(partition.name) != nullptr ||
           std::ranges::count(configured.partitions(), partition.name, &Partition::name) > 1;
  });
  return earlier;
}

std::shared_ptr<const Site> with_retired(const std::shared_ptr<const Site>& site,
                                         const GeneratedConf& retired, const Roster& roster) {
  if (retired.empty()) return site;
  const Cluster& cluster = *site->cluster;
  std::vector<Partition> partitions = cluster.partitions();
  for (Partition& partition : partitions) {
    if (std::ranges::count(retired, partition.name, &GeneratedPartition::name) > 0)
      partition.is_retired = true;
  }
  return bind_site(site->policy,
                   std::make_shared<Cluster>(cluster.shared_nodes(), std::move(partitions),
                                             cluster.has_dynamic_nodes(), cluster.settings()),
                   roster, site->time);
}

std::string kept_note(const std::string& partition, const std::string& awaited) {
  return text("partition {} is retired; 'steward config -o' keeps it, closed to new jobs, for {}",
              printable(partition), awaited);
}

// In a drained partition, the jobs that are already queued still start.
std::string retired_line(const GeneratedPartition& partition, const Cluster& cluster) {
  Names words{"PartitionName=" + partition.name};
  bool starts_jobs = true;
  for (auto [key, value] : partition.settings) {
    if (same_word(key, "State")) starts_jobs = same_word(value, "UP") || same_word(value, "DRAIN");
    if (same_word(key, "Nodes")) value = conf_value(remaining_nodes(partition, value, cluster));
    if (!has(Names{"state", "default", "alternate"}, lower(key)))
      words.push_back(text("{}={}", key, value));
  }
  words.push_back(text("State={} Alternate={}", starts_jobs ? "DRAIN" : "INACTIVE", kRetiredMark));
  return join(words, " ");
}

}  // namespace steward
