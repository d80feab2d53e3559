#pragma once

#include "site/drift.hpp"

namespace steward {

/// Everything that is wrong with a policy on a cluster, short of partitions and plugins.
Findings review(const Site& site, const Roster& roster);

/// Why the controller must not take this policy, as one line.
std::optional<std::string> objection(const Site& site, const Roster& roster, bool routes_jobs);

}  // namespace steward
