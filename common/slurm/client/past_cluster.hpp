#pragma once

// What slurmdbd remembers beside the jobs: outages, reservations and accounts.

#include "report/account_tree.hpp"
#include "report/fair_share.hpp"
#include "report/past_nodes.hpp"
#include "slurm/client/history.hpp"

namespace steward {

struct PastReservation {
  std::string name;
  std::string nodes;
  TimeSpan span;
  std::uint64_t cpus = 0;
  bool is_maintenance = false;
  bool is_flexible = false;  ///< Its jobs may also run outside it.
};

/// In the order of their starts. Nothing if PrivateData hides them.
std::optional<std::vector<PastReservation>> read_reservations(const History& history,
                                                              const TimeSpan& period);

/// Without the reservations for maintenance.
NodeEvents read_node_events(const History& history, const TimeSpan& period);

/// By slurm.conf.
FairShare configured_fair_share();

/// With the accounts and the users that have been deleted.
std::unique_ptr<AccountTree> read_account_tree(const History& history);

/// The associations, QOSs and licences of today, as the files `last_tres` and `assoc_mgr_state` in
/// which a controller keeps them.
Result<std::map<std::string, std::string>> read_accounts_as_saved(const History& history);

}  // namespace steward
