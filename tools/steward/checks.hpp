#pragma once

// The parts of `steward check` that have files of their own. Each adds to `findings`.

#include "context.hpp"

namespace steward {

void check_reservations(const Site& site, const LiveCluster& live, Findings& findings);
void check_in_force(const Common& common, const Context& context, Findings& findings);
void check_members(const Context& context, Findings& findings);
/// What removing the generated partitions now would end or break.
struct Removal {
  std::vector<JobId> jobs;
  Names obstacles;  ///< In words; empty if it is safe.
};
Result<Removal> check_removal(const Context& context, const Plugins& active);

void check_holders(const Context& context, Findings& findings);

}  // namespace steward
