#pragma once

#include "guarantee/plan.hpp"

namespace steward {

/// The jobs that Slurm's main scheduler would start now, if there were no guarantees.
struct StockStarts {
  std::vector<JobId> held;  ///< Those that the holds keep waiting. Sorted.
  /// The others in their order, each with the number of its tasks that would start.
  std::vector<std::pair<const PendingJob*, std::size_t>> free;
};

StockStarts stock_starts(const Snapshot& snapshot, const Scene& scene, const Holds& holds);

}  // namespace steward
