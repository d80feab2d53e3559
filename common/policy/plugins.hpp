#pragma once

// Which plugins a policy gives work to. Each section says so where it is read.

#include "base/strings.hpp"

namespace steward {

/// A set of Steward's plugins.
struct Plugins {
  bool node_features = false;
  bool job_submit = false;
  bool select = false;
};

class PluginUses {
 public:
  /// Without the plugin, `what` has no effect. `what` must be a literal.
  void require(bool Plugins::*plugin, std::string_view what);
  /// The plugin has work to do if it is there.
  void employ(bool Plugins::*plugin) { employed_.*plugin = true; }

  [[nodiscard]] const Plugins& employed() const { return employed_; }
  /// One line for each thing that the `active` plugins cannot give.
  [[nodiscard]] Names missing(const Plugins& active) const;

 private:
  Plugins employed_;
  std::vector<std::pair<bool Plugins::*, std::string_view>> required_;
};

}  // namespace steward
