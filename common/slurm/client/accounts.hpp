#pragma once

// The controller's associations, QOSs and reservations, as a client may see them.

#include "model/accounting.hpp"
#include "slurm/client/client.hpp"

namespace steward {

/// Asks for the associations of `user`, or of everyone if that is empty. Where PrivateData hides
/// them, or there are none, the records have no accounts. `live` must outlive them.
std::unique_ptr<Records> load_records(const LiveCluster& live, const std::string& user = "");
/// Only what slurm.conf says.
std::unique_ptr<Records> configured_records();

}  // namespace steward
