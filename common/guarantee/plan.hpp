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
    kNoLoan,   ///< It failed to borrow.
  };

  Rank rank;
  std::size_t shape = 0;  ///< An index into the snapshot's shapes.
  std::size_t tasks = 1;  ///< How many of an array may start; 0 once the job has.
  bool can_pass_queue = true;
  Tried tried = Tried::kNot;
  JobId het_leader = 0;
  bool has_made_room = false;  ///< It has preempted, and its victims are gone.

  [[nodiscard]] bool is_untried() const { return tried == Tried::kNot || tried == Tried::kNoLoan; }
};

struct Snapshot {
  const Ledger* ledger;
  const Health* health;
  const PlannedJobs* planned;
  UnixTime now = 0;
  std::vector<JobShape> shapes = {};
  std::vector<PendingJob> queue = {};  ///< The jobs that wait for nothing but nodes, in any order.
};

/// Of the jobs that pass and suit the same nodes, the first `count`. All in the order of the queue.
template <typename Predicate>
std::vector<const PendingJob*> heads_of(const Snapshot& snapshot, std::size_t count,
                                        Predicate passes) {
  const auto is_before = [](auto* a, auto* b) { return a->rank.is_before(b->rank); };
  std::map<const NodeSet*, std::vector<const PendingJob*>> heaps;
  for (const PendingJob& job : snapshot.queue) {
    if (job.tasks == 0 || !passes(job)) continue;
    std::vector<const PendingJob*>& heap = heaps[snapshot.shapes[job.shape].suitable];
    if (heap.size() == count) {
      if (!is_before(&job, heap.front())) continue;
      std::ranges::pop_heap(heap, is_before);
      heap.pop_back();
    }
    heap.push_back(&job);
    std::ranges::push_heap(heap, is_before);
  }
  std::vector<const PendingJob*> heads;
  for (const auto& [nodes, heap] : heaps) heads.insert(heads.end(), heap.begin(), heap.end());
  std::ranges::sort(heads, is_before);
  return heads;
}

struct Plan {
  /// Holders' jobs, then preemptors, then borrowers. For each guarantee in the order of the queue.
  std::vector<Start> starts;
  /// By guarantee: a job that fits it is pending.
  std::vector<bool> waiting;
  Holds holds;
  std::vector<JobId> held_jobs;         ///< They would start, but for the holds. Sorted.
  std::vector<JobId> capped_jobs = {};  ///< They wait for a ceiling. In the order of the queue.
};

Plan plan(const Snapshot& snapshot);

/// Whether any job at all could start within this guarantee.
bool has_room(const Scene& scene, const Holds& holds, GuaranteeIndex index);

}  // namespace steward
