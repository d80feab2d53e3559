#pragma once

#include "guarantee/plan.hpp"

namespace steward {

/// The jobs that would start at once without the guarantees, and that the holds leave too little.
std::vector<JobId> held_jobs(const Snapshot& snapshot, const Scene& scene, const Holds& holds);

}  // namespace steward
