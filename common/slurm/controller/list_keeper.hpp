#pragma once

// Keeps routed jobs' lists of partitions current, on a thread: it cuts a list once its job has
// started, and routes a pending job again after a requeue or a change of policy.

#include <atomic>
#include "slurm/controller/route_notes.hpp"
#include "slurm/controller/runtime.hpp"
#include "slurm/status_report.hpp"

namespace steward {

class ListKeeper {
 public:
  /// What an update leaves to be written, once Slurm has applied it.
  struct Update {
    Names before;  ///< The job's list; sorted, as is the next.
    Names after;
    std::optional<RouteNote> note;
    bool is_marked = false;
    std::optional<DefaultMemory> memory;  ///< What routing has given it now.
    bool loses_memory = false;            ///< Routing had given it one, and the update has none.
  };

  static ListKeeper& get();

  void start();
  /// Job write lock.
  void expect(JobId id, Update update);
  /// From now on, new jobs are watched too, since some move to their pool if they have to wait.
  void expect_trial() { has_trials_ = true; }
  /// Writes what the job's last update left. Job write lock.
  void settle(job_record_t& job);

 private:
  /// Reading each pending job's note takes long, and is needed only after a change.
  enum class Scope { kAllJobs, kStartedJobs };

  void go_round();
  void settle_all();
  void follow_users();
  /// Gives the jobs that need work, and notes the others in `status`. Job read lock.
  std::vector<JobId> survey(const Site& site, Scope scope, ListStatus& status);
  void tend(const Site& site, job_record_t& job, ListStatus& status);
  void route_again(const Site& site, job_record_t& job, RouteNote note, ListStatus& status);

  Ticker ticker_;
  std::atomic<bool> has_trials_ = false;

  std::mutex mutex_;  ///< For the next two.
  std::unordered_map<JobId, Update> updates_;
  ListStatus status_;

  // Only the thread uses these.
  std::unordered_map<JobId, std::string> unrouted_;  ///< With the stamp under which that was found.
  /// Each user whose jobs were routed again, as the directory then had that user.
  std::unordered_map<Uid, Directory::Found> users_;
  std::uint64_t directory_generation_ = 0;
  UpdateClock job_clock_;
  std::pair<std::string, std::time_t> seen_;  ///< The routing digest, and when slurm.conf was read.
  bool has_work_left_ = false;                ///< The last survey found a pending job that was due.
};

}  // namespace steward
