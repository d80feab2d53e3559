#pragma once

// Undoes a side effect of loading any node_features plugin.
//
// Slurm then takes `[a|b]`, `[a*1&b*1]` and `a*1` to need a reboot of each node that lacks any of
// the features. Backfill and `--test-only` first try the nodes that have them all, and take any
// start time there. Only if that fails do they try all nodes, as if the job were exclusive.

#include "slurm/select/stock.hpp"

namespace steward {

/// Whether this looks like the first try, and other nodes could serve. A start that is not at once
/// should then be refused, so that Slurm goes on to the second. For an exclusive job the two tries
/// cannot be told apart. Job and node write locks.
bool leaves_out_nodes(const JobTest& test, const Catalog& catalog, const NodeSet& offered);

/// Makes the job share nodes as it asked to in the second try, for one call of select_p_job_test.
/// Job write lock.
class SharingAsAsked {
 public:
  SharingAsAsked(job_record_t& job, std::uint16_t mode) noexcept;
  SharingAsAsked(const SharingAsAsked&) = delete;
  SharingAsAsked& operator=(const SharingAsAsked&) = delete;
  ~SharingAsAsked();

 private:
  job_record_t* job_ = nullptr;  ///< Null if there is nothing to undo.
  std::uint8_t whole_node_ = 0;
  std::uint64_t flag_ = 0;
};

}  // namespace steward
