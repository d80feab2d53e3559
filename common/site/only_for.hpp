#pragma once

// Flavors that are kept for the jobs that need them.

#include "model/footprint.hpp"
#include "site/site.hpp"

namespace steward {

/// The least that the job asks of its fullest node, however Slurm spreads it.
Tres need_per_node(const Demand& demand);
/// `memory=100M cpus=1 gpus=0`
std::string describe_need(const Demand& demand, const Tres& need);

/// The nodes of flavors whose `only_for` the job does not pass.
NodeSet off_limits(const Site& site, const Demand& demand);

}  // namespace steward
