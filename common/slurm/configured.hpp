#pragma once

#include <memory>

#include "model/cluster.hpp"

namespace steward {

/// The nodes and partitions of the slurm.conf that Slurm has parsed in this process.
std::shared_ptr<const Cluster> configured_cluster();

}  // namespace steward
