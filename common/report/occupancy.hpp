#pragma once

#include "guarantee/plan.hpp"
#include "report/attribution.hpp"
#include "report/job_info.hpp"

// The cluster's jobs, and what the guarantees make of them. The CLI calls the same `plan` as the
// controller. It cannot ask Slurm about a job's limits, and goes by the job's stored reason.

namespace steward {

/// The amounts are only in the kinds that are guaranteed.
struct GuaranteeStatus {
  std::string name;
  Tres amount;
  Tres in_use;  ///< In the pool, also beyond the guarantee.
  Tres held;
  Tres lent;
  Tres lacking;
  std::size_t waiting_jobs = 0;
  std::chrono::seconds longest_wait{};  ///< Of the waiting jobs, so far.
  /// How long a fitting job may have to wait for borrowers. Nothing while any is lacking.
  std::optional<std::chrono::seconds> max_wait;
  NodeSet held_nodes;
  bool is_audit = false;  ///< The figures are those that it would have.
};

/// It points into the site.
struct Occupancy {
  std::vector<JobInfo> jobs;
  std::unordered_map<Uid, Identity> users;
  Ledger ledger;
  std::vector<GuaranteeStatus> guarantees;

  /// Whether the job is pending only because of what is held for others.
  [[nodiscard]] bool is_held(JobId job) const { return plan && has(plan->held_jobs, job); }
  /// Whether it waits for its own guarantee's ceiling.
  [[nodiscard]] bool is_capped(JobId job) const { return plan && has(plan->capped_jobs, job); }

  Health health;
  std::optional<Plan> plan;
};
/// The records tell the QOSs' grace times, and the accounts above an account.
Occupancy occupancy_of(const Site& site, std::vector<JobInfo> jobs, Health health,
                       const Records& records, UnixTime time);

/// What the guarantees mean for one job on some nodes.
struct GuaranteeEffect {
  Names own;                   ///< The guarantees that it counts for.
  std::size_t most_nodes = 0;  ///< On an empty cluster.
  // The rest is for this moment.
  NodeSet held;  ///< Idle, but kept for others.
  NodeSet free_now;
  Names held_for;  ///< Whose holds are on the nodes, in whole or in part.
};
/// `now` may be null.
GuaranteeEffect effect_of_guarantees(const Site& site, const Occupancy* now, const Job& job,
                                     Minutes length, const NodeSet& nodes);

}  // namespace steward
