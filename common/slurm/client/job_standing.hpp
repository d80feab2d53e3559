#pragma once

#include "base/units.hpp"
#include "model/node_set.hpp"
#include "model/tres.hpp"

namespace steward {

/// What a job has of its nodes, or where it stands in the queue.
struct JobStanding {
  std::string partitions;  ///< As Slurm lists them, whoever chose them.
  std::string excluded;    ///< A hostlist.
  std::uint32_t priority = 0;
  UnixTime eligible_since = 0;
  std::size_t tasks = 1;  ///< Of an array that are pending in this record.
  bool is_heterogeneous = false;
  /// For each of a running job's nodes, in the order of their indexes. Empty if it is not known.
  std::vector<Tres> amounts;
  bool is_exclusive = false;  ///< No stranger's job can join it.
};

}  // namespace steward
