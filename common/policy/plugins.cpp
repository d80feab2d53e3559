#include "policy/plugins.hpp"

#include "base/format.hpp"

namespace steward {
namespace {

const char* name_of(bool Plugins::*plugin) {
  if (plugin == &Plugins::select) return "the select wrapper";
  return plugin == &Plugins::job_submit ? "job_submit/steward" : "node_features/steward";
}

}  // namespace

void PluginUses::require(bool Plugins::*plugin, std::string_view what) {
  employ(plugin);
  add_once(required_, {plugin, what});
}

Names PluginUses::missing(const Plugins& active) const {
  Names lines;
  for (const auto& [plugin, what] : required_) {
    if (!(active.*plugin))
      lines.push_back(text("the policy has {}, but {} is not active", what, name_of(plugin)));
  }
  return lines;
}

}  // namespace steward
