#pragma once

// The folders in which the two simulated controllers run.

#include "simulate/trace.hpp"

namespace steward {

struct BoundPolicy {
  PolicyText text;
  std::shared_ptr<const Site> site;
};

struct Sides {
  std::optional<BoundPolicy> baseline;       ///< Nothing for stock Slurm.
  BoundPolicy candidate;                     ///< For stock Slurm, an empty one without a name.
  std::shared_ptr<const Cluster> cluster;    ///< The baseline's.
  std::map<std::string, BoundPolicy> later;  ///< By an event's subject.
};

/// Fails on a policy that the controller would not take.
Result<Sides> bind_sides(const SimulationInputs& inputs, const std::filesystem::path& scratch);

/// The trace's users, and those that the policies and the reservations name. One whom this host
/// does not know is in no group.
ByName<Identity> look_up_users(SimulationInputs& inputs, const Sides& sides, const JobTrace& trace);

/// Fills the folders `baseline` and `candidate` in `scratch`.
Result<void> write_sides(const SimulationInputs& inputs, const Sides& sides, const JobTrace& trace,
                         const ByName<Identity>& users, const std::filesystem::path& scratch);

}  // namespace steward
