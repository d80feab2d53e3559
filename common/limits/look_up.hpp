#pragma once

// What the names in a job stand for.

#include "model/accounting.hpp"
#include "site/site.hpp"

namespace steward {

/// Fills in the nodes, the reservation and the account that the job's names stand for.
void look_up_names(const Site& site, const Records& records, Job& job);
/// The one that Slurm gives the job if this is its first partition. `partition` may be empty.
std::optional<Association> association_in(const Site& site, const Records& records, const Job& job,
                                          const std::string& partition);

}  // namespace steward
