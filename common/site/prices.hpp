#pragma once

// What guests and members pay on owners' nodes.

#include "site/site.hpp"

namespace steward {

/// The TRESBillingWeights of a partition for guests, where `hosts` are the site's partitions over
/// its nodes. What the labs agree on stays if it is not zero, and the rest costs as in a pool.
/// Nothing if no weights follow from that: there are none, or the labs differ and there is no pool.
std::optional<std::string> guest_weights(const Site& site,
                                         const std::vector<const Partition*>& hosts);

/// Such as "CPU=10, where general has CPU=1", for each resource that costs more than in a pool.
Names dearer_than_pools(const Site& site, const Partition& partition);

}  // namespace steward
