#pragma once

#include "model/partition.hpp"
#include "policy/entry.hpp"

namespace steward {

struct JobClass {
  std::string name;
  Place place;
  Minutes max_time{};
  bool runs_on_any = false;
  std::string qos;
  /// Set for a class that is never chosen by time, and whose jobs give way to all others.
  std::optional<PreemptMode> preempt = {};
  std::optional<std::chrono::seconds> grace = {};
  std::string partition = {};  ///< With `preempt`: the site's own partition, if one is adopted.
  bool is_automatic = false;   ///< With `preempt`: routed jobs list it last.

  /// With `preempt`: that of the owners who have no `grace` of their own.
  [[nodiscard]] const std::string& partition_name() const {
    return partition.empty() ? name : partition;
  }
};

}  // namespace steward
