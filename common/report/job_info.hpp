#pragma once

// A job as the controller shows it to a client.

#include "model/job.hpp"

namespace steward {

struct JobInfo {
  JobId id = 0;
  Uid uid = 0;
  bool is_pending = false;
  bool is_running = false;  ///< Or suspended.
  bool waits_for_nodes = false;
  Minutes length{};
  UnixTime end = 0;
  NodeSet nodes;
  std::string partitions;  ///< As Slurm lists them, whoever chose them.
  std::uint32_t priority = 0;
  UnixTime eligible_since = 0;
  std::size_t array_tasks = 1;  ///< Those that are pending in this record.
  /// For each of a running job's nodes, in the order of their indexes. Empty if it is not known.
  std::vector<Tres> amounts;
  std::vector<std::uint64_t> shared_gpus;  ///< Likewise, a bit for each GPU that it has shards of.
  JobId het_leader = 0;
  bool is_exclusive = false;  ///< No stranger's job can join it.
  Job job;                    ///< Without its user and reservation.
};

}  // namespace steward
