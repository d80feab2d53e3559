#pragma once

#include "report/policy_history.hpp"
#include "slurm/policy_file.hpp"

namespace steward {

/// Adds to the policy's history when anything in it has changed. It is called without any lock,
/// since it waits for the disk.
class HistoryKeeper {
 public:
  /// The last good amounts, as the last controller left them.
  [[nodiscard]] AdoptedAmounts last_amounts() const {
    return history_.last().value_or(HistoryRecord()).adopted;
  }
  /// `file` is the site's policy. After a failure, the next call tries again.
  void note(const Site& site, const Roster& roster, const PolicyFile& file);
  /// Another controller may have added records.
  void forget() {
    last_.reset();
    binding_ = 0;
  }

 private:
  PolicyHistory history_{history_path()};
  std::optional<HistoryRecord> last_;
  std::uint64_t binding_ = 0;  ///< Of the last site that is in the history.
  std::string error_;
};

}  // namespace steward
