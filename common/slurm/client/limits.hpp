#pragma once

#include "base/result.hpp"
#include "model/user.hpp"
#include "report/limits.hpp"

namespace steward {

/// The default one first. There is none on a cluster without slurmdbd.
Result<Names> load_accounts(const Identity& user);

/// The limits that the controller holds a user to under one account: those of the association, of
/// the accounts above it, and of these QOSs. What PrivateData=usage hides is left out.
Result<std::vector<Limit>> load_limits(const Identity& user, const std::string& account,
                                       const Names& partitions, const Names& qos);

}  // namespace steward
