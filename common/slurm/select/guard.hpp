#pragma once

#include "guarantee/holdings.hpp"
#include "slurm/controller/runtime.hpp"

namespace steward {

/// Keeps the ledger and the holdings in step with the controller.
/// The job write lock guards it: every caller holds that, and the node lock.
class Guard {
 public:
  static Guard& get();

  void job_started(const job_record_t& job);
  void job_ended(const job_record_t& job);
  /// After a failure, or when node indexes may have changed. No job starts until `recount`.
  void invalidate() noexcept { is_valid_ = false; }
  /// Walks all jobs, so it is never called from select_p_job_test.
  void recount();
  [[nodiscard]] bool is_valid() const { return is_valid_; }

  Claim claim_of(const job_record_t& job, Clock::time_point now = Clock::now());
  /// Node states may be a few milliseconds old, unless `is_exact`. Valid until the next call.
  const Holdings& holdings(const std::shared_ptr<const Site>& site, bool is_exact);
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  void set_waiting(std::vector<bool> waiting);
  void add_waiting(Holder holder);

  /// Set while the keeper starts this job out of turn, which it may only within its guarantee.
  const job_record_t* confined = nullptr;

 private:
  void enter(const job_record_t& job, const Claim& claim);

  std::shared_ptr<const Policy> policy_;
  std::shared_ptr<const Site> site_;
  Ledger ledger_;
  Health health_;
  std::vector<bool> waiting_;
  std::optional<Holdings> holdings_;
  Clock::time_point scanned_;
  UpdateClock node_clock_;
  bool is_valid_ = false;
};

}  // namespace steward
