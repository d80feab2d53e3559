#include "simulate/inputs.hpp"

#include "slurm/client/includes.hpp"
#include "slurm/policy_file.hpp"

namespace steward {
namespace {

namespace fs = std::filesystem;

Result<std::ifstream> open_input(const std::string& path) {
  std::ifstream stream(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  std::error_code error;
  if (stream && !fs::is_directory(path, error)) return stream;
  return fail("{}: {}", printable(path), std::generic_category().message(stream ? EISDIR : errno));
}

Result<PolicyText> policy_text_at(const fs::path& path) {
  Result<PolicyFile> file = load_policy_file(path);
  if (!file) return failure_of(file);
  if (!file->source) return fail("{}: no such file", printable(path.string()));
  return PolicyText{path.string(), std::move(*file->source)};
}

/// The plugins of a key that are, or are not, Steward's.
Names plugins_in(const simulator::SiteConf& conf, std::string_view key, bool are_ours) {
  Names plugins = split_list(conf.value_of(key));
  std::erase_if(plugins, [&](const std::string& name) {
    return (name == "steward" || name.ends_with("/steward")) != are_ours;
  });
  return plugins;
}

bool loads_steward(const simulator::SiteConf& conf) {
  return !plugins_in(conf, "JobSubmitPlugins", true).empty() ||
         !plugins_in(conf, "NodeFeaturesPlugins", true).empty() ||
         conf.value_of("PluginDir").find("/slurm-steward/select") != std::string::npos;
}

Result<void> read_policies(const Common& common, const SimulateOptions& options,
                           const fs::path& sites, SimulationInputs& inputs) {
  Result<PolicyText> candidate =
      policy_text_at(common.policy.empty() ? sites : fs::path(common.policy));
  // Another slurm.conf can be tried at a site that has no policy.
  std::error_code error;
  const bool needs_none =
      common.policy.empty() && !options.candidate_conf.empty() && !exists(sites, error);
  if (!candidate && !needs_none) return failure_of(candidate);
  if (candidate) inputs.candidate = std::move(*candidate);
  if (same_word(options.against, "none") ||
      (options.against.empty() && !loads_steward(inputs.conf)))
    return {};
  const Result<PolicyText> first =
      policy_text_at(options.against.empty() ? sites : fs::path(options.against));
  if (first) inputs.baselines.push_back(*first);
  if (!options.against.empty()) return first.map([](const auto&) {});
  // While the controller rejects the file, its last good copy stays in force.
  const fs::path state = inputs.conf.value_of("StateSaveLocation");
  if (auto copy = policy_text_at(state / last_good_path().filename()))
    inputs.baselines.push_back(std::move(*copy));
  if (!inputs.baselines.empty()) return {};
  return fail("cannot tell which policy is in force: {}; give --against FILE, or --against none",
              first.error().message);
}

Result<void> read_events(const std::string& path, SimulationInputs& inputs) {
  Result<std::ifstream> stream = open_input(path);
  if (!stream) return failure_of(stream);
  LineReader lines(*stream, printable(path));
  auto events = read_cluster_events(lines);
  if (!events) return failure_of(events);
  inputs.events = std::move(*events);
  for (const ClusterEvent& event : inputs.events) {
    if (event.kind != ClusterEvent::Kind::kPolicy) continue;
    Result<PolicyText> policy = policy_text_at(fs::path(path).parent_path() / event.subject);
    if (!policy) return fail("{}: {}", event.place, policy.error().message);
    inputs.later_policies[event.subject] = std::move(*policy);
  }
  return {};
}

/// The rows of `sacctmgr -P show`, each with its `place`.
Result<Json> read_account_table(const std::string& path, const std::string& needed) {
  Result<std::ifstream> stream = open_input(path);
  if (!stream) return failure_of(stream);
  LineReader lines(*stream, printable(path));
  std::optional<TableHeader> header;
  for (Json rows = Json::array();;) {
    const auto line = lines.next();
    if (!line) return failure_of(line);
    if (!*line) return rows;
    if (!header) {
      const Result<TableHeader> parsed = TableHeader::parse(**line);
      if (!parsed) return lines.fault(parsed.error().message);
      if (!parsed->has_column(lower(needed))) return lines.fault("the header lacks " + needed);
      header = *parsed;
      continue;
    }
    const Result<TableRow> row = header->row_of(**line);
    if (!row) return lines.fault(row.error().message);
    if (row->at(lower(needed)).empty()) return lines.fault(needed + " is empty");
    rows.emplace_back(*row)["place"] = lines.place();
  }
}

Result<void> read_accounts(const SimulateOptions& options, SimulationInputs& inputs) {
  const bool has_tables = !options.qos.empty() || !options.associations.empty();
  if (!has_tables && !lower(inputs.conf.value_of("AccountingStorageType")).ends_with("slurmdbd"))
    return {};
  Json& database = inputs.database.emplace(Json::object());
  for (const auto& [key, path, needed] :
       {std::tuple("qos", options.qos, "Name"),
        std::tuple("associations", options.associations, "Account")}) {
    if (path.empty()) continue;
    Result<Json> rows = read_account_table(path, needed);
    if (!rows) return failure_of(rows);
    database[key] = std::move(*rows);
  }
  if (has_tables) return {};
  database["is_saved"] = true;
  if (!inputs.saved_state.empty()) return {};
  for (const char* name : {"last_tres", "assoc_mgr_state"}) {
    Result<std::string> saved =
        simulator::read_whole(fs::path(inputs.conf.value_of("StateSaveLocation")) / name);
    if (!saved) {
      inputs.notes.push_back(text(
          "Every account and user has one share, and no QOS has a limit or preempts, because the "
          "controller's copy of the database cannot be read ({}). Give --qos and --associations.",
          saved.error().message));
      database.erase("is_saved");
      return {};
    }
    inputs.saved_state[name] = std::move(*saved);
  }
  return {};
}

/// Without the partitions that Steward has generated.
Result<simulator::SiteConf> read_conf(const fs::path& conf_path, Names& routed_partitions) {
  Result<simulator::SiteConf> conf =
      with_includes_found(conf_path).and_then([&](const ReadableConf& readable) {
        return simulator::SiteConf::read(readable.path, fs::absolute(conf_path).parent_path());
      });
  if (!conf) return conf;
  for (const GeneratedPartition& partition : included_partitions(conf_path)) {
    conf->remove_partition(partition.name);
    // A user has to ask for a preemptible class.
    const bool is_class = std::ranges::any_of(partition.settings, [](const Setting& setting) {
      return setting.key == "PreemptMode" && setting.value != "OFF";
    });
    if (!is_class) routed_partitions.push_back(partition.name);
  }
  return conf;
}

Result<void> read_jobs(const Common& common, const SimulateOptions& options,
                       SimulationInputs& inputs) {
  if (!options.period.start.empty()) return read_site_history(common, options.period, inputs);
  inputs.jobs_name = printable(options.jobs);
  return open_input(options.jobs).map([&](std::ifstream jobs) { inputs.jobs = std::move(jobs); });
}

void note_what_is_left_out(SimulationInputs& inputs) {
  Names plugins;
  for (const char* key :
       {"JobSubmitPlugins", "NodeFeaturesPlugins", "PrioritySiteFactorPlugin", "BurstBufferType"}) {
    const Names others = plugins_in(inputs.conf, key, false);
    if (!others.empty()) plugins.push_back(text("{}={}", key, printable(join(others))));
  }
  if (!plugins.empty())
    inputs.notes.push_back(text("Neither side runs {}.", join(plugins, " or ")));
  if (inputs.conf.has_cloud_nodes() || !inputs.conf.value_of("ResumeProgram").empty())
    inputs.notes.emplace_back("Every node is powered up all the time, cloud nodes too.");
}

}  // namespace

Result<SimulationInputs> read_simulation_inputs(const Common& common,
                                                const SimulateOptions& options) {
  if (options.jobs.empty() == options.period.start.empty())
    return fail("give either --start TIME, for the jobs in slurmdbd, or --jobs FILE");
  if (options.period.start.empty() && !options.period.end.empty())
    return fail("--end goes with --start");
  SimulationInputs inputs;
  const fs::path conf_path = configuration_path(common.conf);
  const fs::path folder = fs::absolute(conf_path).parent_path();
  Result<simulator::SiteConf> conf = read_conf(conf_path, inputs.routed_partitions);
  if (!conf) return failure_of(conf);
  inputs.conf = std::move(*conf);
  if (!options.candidate_conf.empty()) {
    Names unused;
    conf = read_conf(options.candidate_conf, unused);
    if (!conf) return fail("--candidate-conf: {}", conf.error().message);
    inputs.candidate_conf = std::move(*conf);
  }
  note_what_is_left_out(inputs);
  const Result<void> read =
      read_policies(common, options, folder / "steward.yaml", inputs)
          .and_then([&] {
            return options.events.empty() ? Result<void>() : read_events(options.events, inputs);
          })
          .and_then([&] { return read_jobs(common, options, inputs); })
          .and_then([&] { return read_accounts(options, inputs); });
  if (!read) return failure_of(read);
  return inputs;
}

}  // namespace steward
