#pragma once

// The side effects for jobs that name no partition: where they go, for how long, at which size and
// price.

#include "site/site.hpp"

namespace steward {

Names routing_effects(const Site& site);

/// A site may have thousands of partitions, and a sentence names a few.
std::string some_of(Names names);

}  // namespace steward
