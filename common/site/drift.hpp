#pragma once

#include "site/site.hpp"

namespace steward {

/// One line for the partitions that the policy needs and the cluster lacks, if there are any.
std::optional<std::string> missing_partitions(const Site& site);

/// How the cluster's partitions differ from what the policy needs, missing ones aside.
Findings partition_drift(const Site& site);

/// The owners that only such gates close as this cluster lets anyone pass, and whose members get
/// more than the adopted partition. Likewise the owners and guarantees that name a `qos`.
Findings unenforced_gates(const Site& site);

/// What the policy asks for that the plugins at hand cannot give.
Findings missing_plugins(const Policy& policy, const Plugins& plugins);

}  // namespace steward
