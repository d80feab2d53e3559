#pragma once

#include "guarantee_status.hpp"
#include "report/load.hpp"

namespace steward {

/// By owner.
std::vector<OwnerLoad> owner_loads(const Context& context, const Occupancy& now);

/// In Prometheus's text format. A controller that is down, or a broken policy, is no failure but
/// shows in the metrics, since a collector would otherwise go on serving the last good ones.
Result<std::string> metrics_text(const Common& common);

}  // namespace steward
