#pragma once

#include "site/site.hpp"

namespace steward {

/// One line for each of the policy's `expect` entries that does not hold.
Names failed_expectations(const Site& site, const Roster& roster);

}  // namespace steward
