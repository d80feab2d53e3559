#pragma once

// Undoes a side effect of loading any node_features plugin.
//
// Slurm then looks for the nodes on which a job's features are all active, and takes `[a|b]`,
// `[a*1&b*1]` and `a*1` to need every feature on every node. Where those nodes do not suffice,
// backfill and `--test-only` assume a reboot, and test the job as if it were exclusive.

#include "slurm/controller/state.hpp"

namespace steward {

/// Whether Slurm may do that to the job although no feature can need a reboot.
bool may_be_taken_for_reboot(const job_record_t& job) noexcept;

/// Makes the job share nodes as it asked to, for one call of select_p_job_test. Job write lock.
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
