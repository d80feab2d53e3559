#pragma once

#include "guarantee/plan.hpp"

namespace steward {

/// Goes through one guarantee's queue, which is in the order of priority, and adds a start for each
/// job that fits. Gives whether any of them waits for the guarantee.
bool add_fitting_jobs(const Snapshot& snapshot, const Scene& scene, const Holding& holding,
                      GuaranteeIndex index, const std::vector<const PendingJob*>& queue,
                      std::vector<Start>& starts);

}  // namespace steward
