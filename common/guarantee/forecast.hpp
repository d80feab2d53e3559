#pragma once

#include "guarantee/outlook.hpp"
#include "guarantee/queue.hpp"

namespace steward {

/// What backfill has planned on these nodes, by the last answers that it got. For counted features
/// it asks for one part of the job after another. Nothing, unless they cover the nodes.
std::optional<PlannedJob> plan_from(const PlannedJobs& picks, const NodeSet& nodes, UnixTime start,
                                    const Guarantees& guarantees);

/// Everything that the guarantees decide on, apart from the queue: the running jobs, the nodes, and
/// what is kept for pending jobs. It remembers the outlooks that it has worked out from those.
class Forecast {
 public:
  /// It points to all three. Call `forget` before it is used again after any of them has changed.
  Forecast(const Ledger& ledger, const Health& health, const std::vector<bool>& waiting)
      : ledger_(ledger), scene_{&ledger.usage(), &health, &waiting} {}
  void forget();
  /// Drops all plans and claims, too.
  void clear();

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const Scene& scene() const { return scene_; }
  Outlook& present();

  /// Backfill's plans.
  [[nodiscard]] const PlannedJobs& planned() const { return planned_; }
  /// Instead of any earlier plan for the job.
  void add_plan(PlannedJob job);
  void drop_plan(JobId job);
  /// When the job has just started, if every job runs to its limit.
  Outlook& at_start_of(const PlannedJob& job);

  /// On one of the ledger's later dates, if every job runs to its limit.
  Outlook& on_date(std::size_t place);

  /// The room that jobs have preempted for. An array has an entry for each task.
  [[nodiscard]] const PlannedJobs& claims() const { return claims_; }
  /// One for the same job and any of the same victims takes that one's place.
  void add_claim(PlannedJob job);
  template <typename Predicate>
  void drop_claims(Predicate is_void) {
    if (std::erase_if(claims_, is_void) > 0) claimed_.reset();
  }
  /// A holder's fitting job may take the room of a claim that is not entitled. The holds must then
  /// no longer count on that preemptor's running there.
  void drop_claims_upset_by(const PlannedJob& job);
  /// A claim's start is the last time at which it was seen to wait for its victims.
  template <typename Predicate>
  void put_off_claims(Predicate waits, UnixTime now) {
    for (PlannedJob& claim : claims_) {
      if (waits(claim)) claim.start = now;
    }
  }
  /// Whether any of its victims still runs, or is in its epilog.
  [[nodiscard]] bool awaits_victims(const PlannedJob& claim) const;
  /// The present, with the preemptors in their victims' place.
  Outlook& with_claims();

 private:
  void forget_from(const Rank& rank);

  const Ledger& ledger_;
  Scene scene_;
  PlannedJobs planned_;
  PlannedJobs claims_;
  std::optional<Outlook> present_;
  std::optional<Outlook> claimed_;
  std::map<JobId, std::pair<Rank, std::unique_ptr<Outlook>>> at_starts_;
  std::map<std::size_t, Outlook> on_dates_;
  std::vector<bool> nobody_waits_;
};

}  // namespace steward
