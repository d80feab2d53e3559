#include "plugin_order.hpp"

#include <fstream>

#include "generated_conf.hpp"
#include "slurm/client/includes.hpp"

namespace steward {
namespace {

/// By the file's last line for them.
std::optional<Names> plugins_in_file(const std::filesystem::path& path) {
  std::optional<Names> plugins;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::erase(line, '"');
    const auto parts = split(std::string_view(line).substr(0, line.find('#')), '=');
    if (parts.size() != 2 || !same_word(trim(parts.front()), "JobSubmitPlugins")) continue;
    plugins = split_list(parts.back());
    for (std::string& name : *plugins) name.erase(0, name.find('/') + 1);
  }
  return plugins;
}

}  // namespace

Names job_submit_order(const Names& in_effect, const std::filesystem::path& slurm_conf,
                       const std::filesystem::path& earlier) {
  // An included steward.conf hides the site's own line from Slurm's parser.
  std::optional<Names> own = plugins_in_file(slurm_conf);
  for (const std::filesystem::path& path : includes_of(slurm_conf)) {
    if (auto plugins = read_generated_conf(path) ? std::nullopt : plugins_in_file(path))
      own = std::move(plugins);
  }
  Names order = in_effect;
  if (!has(order, "steward")) {
    const auto written = read_generated_conf(earlier) ? plugins_in_file(earlier) : std::nullopt;
    own = std::exchange(order, written.value_or(Names()));
    std::erase_if(
        order, [&](const std::string& name) { return name != "steward" && !has(in_effect, name); });
  }
  if (own && has(*own, "steward")) return *own;
  add_once(order, std::string("steward"));
  // Each of the site's goes after the one before it, unless it is there already.
  auto place = order.begin();
  for (const std::string& name : own.value_or(Names())) {
    auto known = std::find(place, order.end(), name);
    if (known == order.end()) {
      const auto before = std::find(order.begin(), place, name);
      if (before != place) {
        std::rotate(before, before + 1, place);
        continue;
      }
      known = order.insert(place, name);
    }
    place = known + 1;
  }
  return order;
}

std::optional<std::string> note_on_other_plugins() {
  Names others = configured_settings().job_submit_plugins;
  std::erase(others, "steward");
  if (others.empty()) return std::nullopt;
  return text("Steward did not run job_submit/{}, which may change or refuse a job",
              join(others, " and job_submit/"));
}

}  // namespace steward
