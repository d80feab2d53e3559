#pragma once

#include "guarantee/queue.hpp"

// What the guarantees make of the whole queue: who waits for a guarantee, which jobs start ahead of
// the others, and which wait only because of the holds. The controller applies it; the CLI shows
// it.

namespace steward {

struct PendingJob {
  /// What became of the last start of a job like this, if nothing has changed for it since.
  enum class Tried {
    kNot,
    kEarly,    ///< It failed, but borrowers or an epilog were in its way; or it is preempting.
    kBlocked,  ///< It failed with all of its guarantee at hand.
  };

  Rank rank;
  std::size_t shape = 0;  ///< An index into the snapshot's shapes.
  std::size_t tasks = 1;  ///< How many of an array may start; 0 once the job has.
  bool can_pass_queue = true;
  Tried tried = Tried::kNot;
};

struct Snapshot {
  const Ledger* ledger;
  const Health* health;
  const PlannedJobs* planned;
  UnixTime now = 0;
  std::vector<JobShape> shapes = {};
  std::vector<PendingJob> queue = {};  ///< The jobs that wait for nothing but nodes, in any order.
};

struct Plan {
  std::vector<Start> starts;  ///< For each guarantee, in the order of the queue.
  /// By guarantee: a job that fits it is pending.
  std::vector<bool> waiting;
  Holds holds;
  /// By shape: enough is free for such a job, but not enough that it may have.
  std::vector<bool> is_held;
};

Plan plan(const Snapshot& snapshot);

/// Whether any job at all could start within this guarantee.
bool has_room(const Scene& scene, const Holds& holds, GuaranteeIndex index);

}  // namespace steward
