#pragma once

#include "guarantee/forecast.hpp"
#include "slurm/controller/runtime.hpp"
#include "slurm/select/job_records.hpp"

namespace steward {

/// The longest that the job can hold its nodes, in the partition that it runs or is being tried in.
Minutes longest_run(const job_record_t& job);

/// Keeps what the guarantees decide on in step with the controller: the running jobs, the nodes'
/// states and backfill's plans. The job write lock guards it: every caller holds that, and the node
/// lock.
class Guard {
 public:
  static Guard& get();

  void job_started(job_record_t& job);
  /// Gives whether a holder may be waiting for the job's nodes.
  bool job_ended(const job_record_t& job);
  /// After a failure, or when node indexes may have changed. No job starts until `recount`.
  void invalidate() noexcept { is_valid_ = false; }
  /// Walks all jobs, so it is never called from select_p_job_test.
  void recount();
  [[nodiscard]] bool is_valid() const { return is_valid_; }
  [[nodiscard]] bool is_valid_for(const Site* site) const {
    return is_valid_ && site_.get() == site;
  }

  /// In the partition that the job runs in, or is being tried in. It is not narrowed.
  Claim claim_of(job_record_t& job, Clock::time_point now = Clock::now());

  /// Call it before any of the rest. Node states may stay a few milliseconds old, unless
  /// `is_exact`. Gives whether they have changed.
  bool refresh(const std::shared_ptr<const Site>& site, bool is_exact);
  Forecast& forecast() { return forecast_; }
  /// The running jobs, under the guarantees as they would be if all were enforced.
  [[nodiscard]] const Ledger& audited() const { return has_trial_ ? trial_ : ledger_; }
  [[nodiscard]] bool counts_gpu_types() const { return counts_gpu_types_; }
  /// Valid until the next change.
  const Holds& holds() { return forecast_.present().holds(); }
  JobShapes& shapes() { return *shapes_; }

  /// Backfill tells nobody what it has planned. So the job that it has last tested is looked at
  /// with the next `refresh`, and all others with `follow_plan`.
  void backfill_tests(const job_record_t& job) { last_tested_ = job.job_id; }
  /// Call it before `refresh`. Backfill may ask about one job several times before it plans it.
  void tests(JobId job) { now_tested_ = job; }
  /// An answer that it has been given, which tells the amounts if it becomes the plan.
  void backfill_picks(PlannedJob pick);
  void follow_plan(job_record_t& job, bool may_be_replanning);
  void follow_known_plans();

  /// While a het job's components claim their nodes one after another, no claim falls.
  bool is_rehearsing = false;

  void set_waiting(std::vector<bool> waiting, std::vector<bool> has_queue);
  void add_waiting(GuaranteeIndex guarantee);

 private:
  void enter(const job_record_t& job, Claim claim);
  void leave(JobId job);
  void drop_plan(JobId job);
  PlannedJob plan_without_pick(job_record_t& job, const NodeSet& nodes);
  void bind(const std::shared_ptr<const Site>& site);

  std::shared_ptr<const Policy> policy_;
  std::shared_ptr<const Site> site_;  ///< The ledger and the shapes point into it.
  std::shared_ptr<const Holders> holders_;
  bool counts_gpu_types_ = false;
  bool has_trial_ = false;
  Ledger ledger_;
  Ledger trial_;
  ByName<Names> parents_;  ///< Of each account, as of the last recount.
  Health health_;
  Topology topology_;
  std::optional<JobShapes> shapes_;
  PlannedJobs picks_;  ///< The last few.
  std::unordered_map<JobId, std::size_t> plan_prints_;
  JobId last_tested_ = 0;
  JobId now_tested_ = 0;
  std::vector<bool> waiting_;
  std::vector<bool> has_queue_;
  Forecast forecast_{ledger_, health_, waiting_};
  Clock::time_point scanned_;
  UpdateClock node_clock_;
  bool is_valid_ = false;
};

}  // namespace steward
