#pragma once

// The partitions that are no owner's: those of the classes, one for each set of terms on which
// owners lend, and the one for nodes outside their dates.

#include "site/site.hpp"

namespace steward {

/// Adds them without nodes, and finds the pools. The owners' partitions are laid out.
void add_guests_partitions(Site& site);
/// Once their gates are settled.
void give_guests_nodes(Site& site);

/// Whether the owner's terms put its nodes into this one of them.
bool lends_in(const Site& site, const Owner& owner, const ManagedPartition& managed);

}  // namespace steward
