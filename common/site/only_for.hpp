#pragma once

#include "model/resources.hpp"
#include "site/site.hpp"

namespace steward {

/// The nodes of flavors whose `only_for` the job does not pass.
NodeSet off_limits(const Site& site, const NodeNeed& need);

}  // namespace steward
