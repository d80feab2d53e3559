#pragma once

#include "guarantee/plan.hpp"
#include "slurm/select/guard.hpp"

namespace steward {

/// The controller's queue, as a plan needs it. To read a job in full takes too long to do for a
/// large queue under the scheduler's locks. So each round reads the jobs that are new or have
/// visibly changed, and as many of the others as it has time for, in turn.
class PendingJobs {
 public:
  /// Walks all jobs, and lets the guard follow backfill's plans on the way. The guard must be
  /// fresh. Gives false if some jobs have yet to be read for the first time.
  bool gather(Guard& guard, const std::shared_ptr<const Site>& site);

  Snapshot& snapshot() { return snapshot_; }
  /// By guarantee: any job of it is pending.
  [[nodiscard]] const std::vector<bool>& has_queue() const { return has_queue_; }
  /// Whether every job has been read since this time.
  [[nodiscard]] bool has_read_all_since(Clock::time_point time) const { return all_read_ >= time; }

 private:
  /// Jobs that have the same shape and meet the same limits.
  struct Kind {
    std::size_t shape = 0;
    std::uint64_t round = 0;  ///< In which it was last read.
    std::optional<bool> is_within_limits;
  };
  struct Known {
    std::uint64_t print = 0;  ///< Of what the walk sees of it. Zero until it is read.
    std::uint64_t round = 0;  ///< In which it was last seen.
    PendingJob job;
    std::optional<bool> is_ready;  ///< If Slurm was asked.
  };

  void start_afresh(const std::shared_ptr<const Site>& site);
  bool walk(Guard& guard);
  void read(Guard& guard, job_record_t& job, Known& known, bool may_take_long);
  bool may_start(Guard& guard, std::size_t shape);

  std::shared_ptr<const Site> site_;
  std::optional<JobShapes> shapes_;
  Snapshot snapshot_{};
  std::unordered_map<std::uint64_t, Kind> kinds_;
  std::unordered_map<JobId, Known> known_;
  std::vector<bool> has_queue_;
  std::vector<bool> has_room_;  ///< By guarantee, where `has_queue_` is set.
  bool is_walking_ = false;
  std::uint64_t round_ = 0;
  std::size_t next_to_read_ = 0;
  Clock::time_point turn_began_;
  Clock::time_point all_read_;
};

}  // namespace steward
