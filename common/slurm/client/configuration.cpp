#include <unistd.h>

#include "slurm/client/client.hpp"
#include "slurm/client/includes.hpp"
#include "slurm/glue.hpp"
#include "slurm/status_keys.hpp"

namespace steward {
namespace {

Names plugins_in(const char* list) {
  Names names = split_list(view(list));
  for (std::string& name : names) name.erase(0, name.find('/') + 1);
  return names;
}

bool is_ungenerated = false;

void connect() {
  [[maybe_unused]] static const bool once = [] {
    slurm_init(slurm_conf.slurm_conf);
    return true;
  }();
}

}  // namespace

std::filesystem::path configuration_path(const std::string& given) {
  const char* named = std::getenv("SLURM_CONF");  // NOLINT(concurrency-mt-unsafe): one thread
  return !given.empty() ? given : named != nullptr ? named : default_slurm_config_file;
}

Result<std::filesystem::path> open_configuration(const std::string& path) {
  static std::filesystem::path opened;
  if (!opened.empty()) return opened;
  // NOLINTBEGIN(concurrency-mt-unsafe): the CLI has one thread
  const char* named = path.empty() ? std::getenv("SLURM_CONF") : path.c_str();
  // For scontrol too. Slurm looks for included files in the folder that the name has.
  if (named != nullptr && *named != '\0')
    setenv("SLURM_CONF", std::filesystem::absolute(named).c_str(), 1);
  named = std::getenv("SLURM_CONF");
  // NOLINTEND(concurrency-mt-unsafe)
  if (named != nullptr && access(named, R_OK) != 0) {  // Slurm would wait a minute for it.
    return fail("{}: {}", printable(named), std::generic_category().message(errno));
  }
  log_options_t options{};
  options.stderr_level = LOG_LEVEL_ERROR;
  log_init(const_cast<char*>("steward"), options, SYSLOG_FACILITY_USER, nullptr);
  const std::filesystem::path given = configuration_path(path);
  const Result<ReadableConf> readable = with_includes_found(given);
  if (!readable) return failure_of(readable);
  is_ungenerated = readable->lacks_steward_conf;
  const bool is_copy = readable->path != given;
  if (is_copy) setenv("SLURM_CONF", readable->path.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  if (slurm_conf_init(is_copy ? readable->path.c_str() : named) != SLURM_SUCCESS)
    return fail("cannot read slurm.conf; set SLURM_CONF, or pass -f");
  return opened = is_copy ? given : view(slurm_conf.slurm_conf);
}

Result<void> switch_configuration(const std::filesystem::path& path) {
  if (!has_configuration()) return open_configuration(path).map([](const auto&) {});
  setenv("SLURM_CONF", path.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): one thread
  if (slurm_conf_reinit(path.c_str()) != SLURM_SUCCESS)
    return fail("Slurm cannot read this slurm.conf");
  return {};
}

bool has_configuration() { return slurm_conf.slurm_conf != nullptr; }

bool lacks_steward_conf() { return is_ungenerated; }

bool controller_answers() {
  connect();
  for (std::uint32_t i = 0; i < slurm_conf.control_cnt; ++i) {
    if (slurm_ping(static_cast<int>(i)) == SLURM_SUCCESS) return true;
  }
  return false;
}

std::string_view built_for_slurm() { return SLURM_VERSION_STRING; }

Settings configured_settings() {
  Settings settings;
  for (const std::string_view folder : split(view(slurm_conf.plugindir), ':'))
    settings.plugin_dirs.emplace_back(folder);
  settings.node_features_plugins = plugins_in(slurm_conf.node_features_plugins);
  settings.job_submit_plugins = plugins_in(slurm_conf.job_submit_plugins);
  settings.select_type = view(slurm_conf.select_type);
  settings.enforces_accounts =
      (slurm_conf.accounting_storage_enforce & ACCOUNTING_ENFORCE_ASSOCS) != 0;
  return settings;
}

Result<ControllerReport> ask_controller() {
  slurm_conf_t* conf = nullptr;
  if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS)
    return fail("cannot load the controller's settings: {}", slurm_strerror(errno));
  ControllerReport report;
  report.slurm_version = view(conf->version);
  report.plugins.node_features = has(plugins_in(conf->node_features_plugins), "steward");
  report.plugins.job_submit = has(plugins_in(conf->job_submit_plugins), "steward");
  for_each_in<config_plugin_params_t>(
      static_cast<SlurmList>(conf->node_features_conf), [&](const config_plugin_params_t& section) {
        for_each_in<config_key_pair_t>(section.key_pairs, [&](const config_key_pair_t& pair) {
          if (view(pair.name) != kSelectKey) return;
          report.knows_select = true;
          report.plugins.select = view(pair.value) == kActive;
        });
      });
  free_conf(conf);
  return report;
}

std::optional<UnixTime> parse_moment(const std::string& moment) {
  const std::time_t time = ::parse_time(const_cast<char*>(moment.c_str()), 0);
  return time == 0 ? std::nullopt : std::optional(time);
}

}  // namespace steward
