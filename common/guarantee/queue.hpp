#pragma once

#include <deque>

#include "guarantee/holds.hpp"

// Pending jobs as the guarantees see them, and the places that backfill has planned for some.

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

  [[nodiscard]] UnixTime end_if_started(UnixTime start) const {
    return claim.length == kUnlimited ? kNever : start + std::chrono::seconds(claim.length).count();
  }
  /// What it would have of `nodes`, spread evenly.
  [[nodiscard]] Allocation on(std::vector<NodeIndex> nodes) const;
};

/// Nodes that backfill keeps for a pending job.
struct PlannedJob {
  Rank rank;
  UnixTime start = 0;
  Allocation allocation;  ///< Its claim is narrowed, and it never ends.
};

/// The planned jobs, the first in the queue first.
using PlannedJobs = std::vector<PlannedJob>;

/// Adds the job in its place, instead of any earlier plan for it.
void add_planned(PlannedJobs& planned, PlannedJob job);

/// The cluster as it would be if some planned jobs had started.
class Outlook {
 public:
  explicit Outlook(const Scene& now) : usage_(now.usage->what_if()), scene_(now.with(usage_)) {}
  Outlook(const Outlook&) = delete;
  Outlook& operator=(const Outlook&) = delete;
  ~Outlook() = default;

  /// Puts the job on those of its nodes that are not `ignored`, and that no earlier one has.
  void add(const PlannedJob& job, const NodeSet& ignored);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const NodeSet& planned() const { return planned_; }

 private:
  NodeUsage usage_;
  Scene scene_;
  NodeSet planned_;
  std::deque<Allocation> jobs_;
};

/// Leave for a holder's job to start ahead of the queue.
struct Start {
  JobId id = 0;
  GuaranteeIndex guarantee = 0;
  std::size_t times = 1;  ///< For that many tasks of an array.
  /// Every job before it that could use its nodes has a plan. So it may take more than its
  /// guarantee, as it would under backfill, if it keeps off those plans.
  bool is_in_turn = false;
  /// No borrower or epilog is in its way. If it fails now, it waits for something else.
  bool has_all = false;
  /// It is just like the start before it, and takes that one's place if that is blocked.
  bool is_standby = false;
};

}  // namespace steward
