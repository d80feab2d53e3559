#pragma once

#include "model/node_table.hpp"
#include "report/limits.hpp"
#include "report/time_span.hpp"

// "Why is my job not running?": Slurm's reason in plain words, and what stands in the job's way.

namespace steward {

/// Where a job stands, as the controller tells it.
struct QueueState {
  std::string state;  ///< Such as PENDING.
  bool is_pending = false;
  std::string reason;         ///< Such as Resources.
  std::string reason_detail;  ///< What squeue shows instead of the reason, if anything.
  std::string dependency;
  std::string licenses;
  std::string planned_nodes;
  std::uint64_t array_limit = 0;
  UnixTime eligible = 0;
  UnixTime start = 0;  ///< For a pending job, when Slurm expects it; 0 if it has no idea.
  UnixTime end = 0;
};

/// What is going on around a pending job. It holds nothing that the asker may not see.
struct Surroundings {
  struct Claim {
    std::string name;  ///< Of a reservation or an owner; empty for a running job.
    NodeSet nodes;
    TimeSpan time;
    bool is_jobs_own = false;
  };
  UnixTime now = 0;
  Minutes length{};
  std::size_t nodes_needed = 1;
  NodeSet suitable;  ///< Where the job may run.
  NodeSet down;
  NodeSet busy;  ///< Wholly or in part.
  NodeSet held;  ///< For other holders' guarantees.
  std::vector<Claim> jobs;
  std::vector<Claim> reservations;
  std::vector<Claim> arrivals;  ///< The purchases that the job has to keep off.
  std::vector<Limit> limits;
  bool is_capped = false;
  bool hides_jobs = false;
  bool hides_nodes = false;
};

struct Blocker {
  /// hold, dependency, begin_time, limit, partition, licenses, reservation, guarantee, ceiling,
  /// purchase, down_nodes or busy_nodes.
  std::string kind;
  std::string detail;
  std::optional<UnixTime> until;
};

struct Ticket {
  std::string meaning;  ///< The state and its reason, as a sentence.
  std::vector<Blocker> blockers;
  std::optional<UnixTime> expected_start;
};

Ticket ticket_for(const std::string& id, const QueueState& job, const NodeTable& nodes,
                  const Surroundings& around);

}  // namespace steward
