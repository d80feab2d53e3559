#pragma once

#include "guarantee/holds.hpp"

// Pending jobs as the guarantees see them, and the places that are planned for some.

namespace steward {

/// A job's place in Slurm's queue.
struct Rank {
  unsigned tier = 0;
  std::uint32_t priority = 0;
  JobId id = 0;

  [[nodiscard]] bool is_before(const Rank& other) const {
    return std::tie(tier, priority, other.id) > std::tie(other.tier, other.priority, id);
  }
};

/// The least that a job needs. Pending jobs that are alike share one.
struct JobShape {
  Claim claim;  ///< Narrowed.
  Tres total;   ///< With its nodes.
  Tres per_node;
  bool is_exclusive = false;
  bool takes_all_memory = false;
  /// The nodes that could ever be among the job's, as far as is known.
  const NodeSet* suitable = nullptr;
  NodeSet required = {};
  /// The `lend_to` names that it answers to in only some of its partitions.
  BorrowerKinds other_kinds = 0;

  [[nodiscard]] UnixTime end_if_started(UnixTime start) const {
    return claim.length == kUnlimited ? kNever : start + std::chrono::seconds(claim.length).count();
  }
};

/// Whether `room_on` of these nodes adds up to what the job needs. It stops as soon as it does.
template <typename RoomOn>
bool is_enough(const JobShape& shape, const NodeSet& nodes, RoomOn room_on) {
  if (!nodes.includes(shape.required)) return false;
  Tres found;
  const auto add = [&](NodeIndex node) {
    Tres room = room_on(node);
    if (room[kCpu] == 0 || !room.covers(shape.per_node)) return false;
    room[kNode] = 1;
    found += room;
    return true;
  };
  if (shape.required.any_of([&](NodeIndex node) { return !add(node); })) return false;
  return found.covers(shape.total) || nodes.any_of([&](NodeIndex node) {
    return !shape.required.contains(node) && add(node) && found.covers(shape.total);
  });
}

/// What is kept for a pending job: by backfill, or because it has preempted for it.
struct PlannedJob {
  Rank rank;
  UnixTime start = 0;
  /// Its claim is narrowed. Where Slurm has not said how much it takes, it has whole nodes.
  Allocation allocation;
  std::vector<JobId> victims = {};
  bool is_pieced = false;    ///< Backfill has asked for its parts one by one, so it may not hold.
  bool is_entitled = false;  ///< It takes back what its guarantee has lent.
  NodeSet vacated = {};      ///< For a claim: its own nodes and its victims'.
  /// It is a part of a het job that backfill starts after its pass, beside jobs past their limits.
  bool is_due = false;
};

/// A het job that could start by preempting is planned for so many seconds later.
inline constexpr UnixTime kHetJobsWait = 2;

/// The planned jobs, the first in the queue first.
using PlannedJobs = std::vector<PlannedJob>;

/// Leave for a job to start ahead of the queue.
struct Start {
  enum class Right {
    kGuarantee,  ///< It fits its holder's.
    kTurn,       ///< It has to be in turn: a part of a het job, or a job behind a capped one.
    kLoan,       ///< It borrows what is held.
    kPlan,       ///< It is a het job, and backfill has found room for all of it by preempting.
    kVictims,    ///< It has preempted, and takes that room.
  };

  JobId id = 0;
  GuaranteeIndex guarantee = 0;  ///< Its own, or a lender.
  std::size_t times = 1;         ///< For that many tasks of an array.
  /// Every job before it that could use its nodes has a plan. So it may take more than its
  /// guarantee, as it would under backfill, if it keeps off those plans.
  bool is_in_turn = false;
  /// No borrower or epilog is in its way. If it fails now, it waits for something else.
  bool has_all = false;
  /// It is just like the start before it, and takes that one's place if that is blocked.
  bool is_standby = false;
  /// Its het job reaches beyond the guarantees, so it takes no room from a job that has preempted.
  bool yields_to_claims = false;
  Right right = Right::kGuarantee;
  /// Its claim has just been judged with those of its het job, whose start must not break off.
  bool is_rehearsed = false;
  std::vector<Start> companions = {};  ///< For the other components of a het job.
};

}  // namespace steward
