#include "slurm/select/guarantee_scheduler.hpp"

#include <condition_variable>
#include <thread>

#include "guarantee/failed_starts.hpp"
#include "slurm/select/het_launch.hpp"
#include "slurm/select/pending_jobs.hpp"
#include "slurm/select/preemptions.hpp"

namespace steward {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr milliseconds kShortestRest{250};
constexpr seconds kLookAnywayAfter{5};
/// A round holds the scheduler's locks, so it stops starting jobs after this long.
constexpr milliseconds kRoundLasts{50};
/// After a round the thread rests for so many times as long as it has worked without starting a
/// job. So fewer than one client in a hundred meets a round, unless a holder's job may start.
constexpr int kRest = 150;
constexpr int kRestWhenUrgent = 4;
constexpr seconds kLongestRest{5};
constexpr std::string_view kHeldReason = "Nodes are held for guarantees";
constexpr std::string_view kCappedReason = "Its guarantee's ceiling is reached";

void set_reason(job_record_t& job, std::string_view reason, bool holds) {
  if (holds == (view(job.state_desc) == reason)) return;
  xfree(job.state_desc);
  if (holds) {
    // Slurm clears the text of a job that waits for resources in each pass, with or without us.
    job.state_reason = WAIT_RESOURCES;
    assign(job.state_desc, reason);
  }
  last_job_update = std::time(nullptr);
}

/// `told` are the jobs that were given this reason last time.
void give_reason(std::string_view reason, std::vector<JobId> jobs, std::vector<JobId>& told) {
  const auto give = [&](JobId id, bool holds) {
    job_record_t* job = find_job_record(id);
    if (job != nullptr && IS_JOB_PENDING(job) && waits_for_nodes(job->state_reason))
      set_reason(*job, reason, holds);
  };
  std::ranges::sort(jobs);
  for (const JobId id : told) {
    if (!std::ranges::binary_search(jobs, id)) give(id, false);
  }
  for (const JobId id : jobs) give(id, true);
  told = std::move(jobs);
}

class GuaranteeScheduler {
 public:
  void start() {
    std::call_once(started_, [this] {
      start_thread("steward-sched", [this] {
        for (;;) rest(work());
      });
    });
  }

  void wake(Urgency urgency) {
    has_news_ = true;
    if (urgency != Urgency::kUrgent) return;
    const std::lock_guard lock(mutex_);
    if (!std::exchange(is_urgent_, true)) alarm_.notify_one();
  }

 private:
  /// Gives the time that it has worked without starting a job.
  Clock::duration work() {
    Clock::duration spent{};
    if (!Runtime::get().has_guarantees) return spent;
    while_serving(kSchedule, [&] {
      began_ = Clock::now();
      starting_ = {};
      const auto drop_half_made_outlooks = [&] { guard_.forecast().forget(); };
      guarded("the guarantee scheduler", drop_half_made_outlooks, [&] { round(); });
      spent = Clock::now() - began_ - starting_;
    });
    return spent;
  }

  void rest(Clock::duration spent) {
    const Clock::time_point from = Clock::now();
    // Others get the locks between two rounds, however much there is to start.
    const Clock::duration least = is_unfinished_ ? spent : spent * kRestWhenUrgent;
    std::this_thread::sleep_for(std::clamp<Clock::duration>(least, milliseconds(2), kLongestRest));
    std::unique_lock lock(mutex_);
    if (!std::exchange(is_unfinished_, false)) {
      alarm_.wait_until(
          lock, from + std::clamp<Clock::duration>(spent * kRest, kShortestRest, kLongestRest),
          [this] { return is_urgent_; });
    }
    is_urgent_ = false;
  }

  bool has_news() {
    const std::uint64_t users = Runtime::get().directory().generation();
    if (has_news_.exchange(false) || job_clock_.is_worth_a_check(last_job_update) ||
        node_clock_.is_worth_a_check(last_node_update) || users != users_ || !guard_.is_valid()) {
      news_at_ = began_;
    } else if (jobs_.has_read_all_since(news_at_) && began_ - looked_ < kLookAnywayAfter) {
      return false;
    }
    looked_ = began_;
    users_ = users;
    job_clock_.checked(last_job_update);
    node_clock_.checked(last_node_update);
    return true;
  }

  void round() {
    if (!has_news()) return;
    const std::shared_ptr<const Site> site = Runtime::get().site();
    guard_.recount();
    if (site->guarantees.empty() || site->policy->audit || !guard_.is_valid()) return;
    guard_.tests(0);
    guard_.refresh(site, true);
    site_ = site.get();
    if (!guard_.forecast().claims().empty()) {
      has_news_ = true;
      end_victims_past_their_grace(guard_.forecast());
      guard_.refresh(site, true);
    }
    if (!jobs_.gather(guard_, site)) {
      is_unfinished_ = has_news_ = true;
      return;
    }
    if (failed_.recall(jobs_.snapshot(), guard_.forecast().scene(), guard_.holds(), began_))
      has_news_ = true;
    starts_began_ = Clock::now();
    for (;;) {
      const Plan next = plan(jobs_.snapshot());
      guard_.set_waiting(next.waiting, jobs_.has_queue());
      if (next.starts.empty() || slurmctld_config.scheduling_disabled) {
        give_reason(kHeldReason, next.held_jobs, held_);
        give_reason(kCappedReason, next.capped_jobs, capped_);
        return job_clock_.checked(last_job_update);
      }
      if (!apply(next.starts)) {
        is_unfinished_ = has_news_ = true;
        return;
      }
    }
  }

  /// False once a start has failed within Steward, or has met a changed cluster.
  [[nodiscard]] bool is_sound() const { return guard_.is_valid_for(site_); }

  /// Tries each start, and brings the snapshot up to date. False if the round must end first.
  bool apply(const std::vector<Start>& starts) {
    std::unordered_map<JobId, PendingJob*> jobs;
    for (const Start& start : starts) {
      jobs[start.id] = nullptr;
      for (const Start& companion : start.companions) jobs[companion.id] = nullptr;
    }
    for (PendingJob& job : jobs_.snapshot().queue) {
      if (const auto found = jobs.find(job.rank.id); found != jobs.end()) found->second = &job;
    }
    bool is_blocked = false;
    std::set<std::size_t> without_loan;
    for (const Start& start : starts) {
      if (start.is_standby && !is_blocked) continue;
      is_blocked = false;
      if (!is_sound() || Clock::now() - starts_began_ > kRoundLasts) return false;
      PendingJob& job = *jobs[start.id];
      if (job.tasks == 0 || !job.is_untried() ||
          (start.right == Start::Right::kLoan && without_loan.contains(job.shape))) {
        continue;
      }
      const Launch last = launch(start, job);
      if (!is_sound()) return false;
      is_blocked = last == Launch::kFailed && start.has_all &&
                   !has_exempt_borrower(guard_.forecast().scene(), guard_.holds(), start.guarantee);
      if (start.right == Start::Right::kLoan && last != Launch::kStarted)
        without_loan.insert(job.shape);
      for (const Start& companion : start.companions) {
        jobs[companion.id]->tasks = job.tasks;
        if (last != Launch::kStarted) note_failure(companion, *jobs[companion.id], is_blocked);
      }
      if (last != Launch::kStarted) note_failure(start, job, is_blocked);
      if (last == Launch::kFailed && start.right == Start::Right::kVictims &&
          guard_.forecast().scene().health->completing.empty()) {
        guard_.forecast().drop_claims([&](const PlannedJob& claim) {
          return claim.rank.id == start.id && !guard_.forecast().awaits_victims(claim);
        });
      }
    }
    return is_sound();
  }

  void note_failure(const Start& start, PendingJob& job, bool is_blocked) {
    using Tried = PendingJob::Tried;
    job.tried = start.right == Start::Right::kLoan ? Tried::kNoLoan
                : is_blocked                       ? Tried::kBlocked
                                                   : Tried::kEarly;
    failed_.note(start, job.tried, guard_.forecast().scene(), guard_.holds(), Clock::now());
    has_news_ = has_news_ || job.tried != Tried::kNoLoan;
  }

  Launch launch(const Start& start, PendingJob& job) {
    job.has_made_room = false;
    for (std::size_t left = start.times; left > 0 && job.tasks > 0; --left) {
      // The rest of an array is a new record under the old id.
      job_record_t* record = find_job_record(start.id);
      if (record == nullptr) return Launch::kFailed;
      const Clock::time_point before = Clock::now();
      const bool was_preempting = awaits_its_victims(guard_.forecast(), *record);
      const Launch result =
          job.het_leader != 0 ? start_het_job(*record, start) : start_now(*record, start);
      if (result == Launch::kPreempting && !was_preempting) {
        // The grace times of all tasks' victims run together.
        while (--left > 0 && Clock::now() - starts_began_ < kRoundLasts)
          start_now(*record, start, StartingAhead::Mode::kFurtherTask);
      }
      if (result != Launch::kStarted) return result;
      starting_ += Clock::now() - before;
      record = find_job_record(start.id);
      job.tasks = record != nullptr && IS_JOB_PENDING(record) ? job.tasks - 1 : 0;
      if (!is_sound() || Clock::now() - starts_began_ > kRoundLasts) break;
    }
    return Launch::kStarted;
  }

  std::once_flag started_;
  std::mutex mutex_;
  std::condition_variable alarm_;
  bool is_urgent_ = false;
  std::atomic<bool> has_news_ = false;

  // Only the thread itself uses the rest.
  Guard& guard_ = Guard::get();
  const Site* site_ = nullptr;  ///< Of this round.
  PendingJobs jobs_;
  FailedStarts failed_;
  std::vector<JobId> held_;  ///< The jobs that have been told so; the next likewise.
  std::vector<JobId> capped_;
  bool is_unfinished_ = false;
  UpdateClock job_clock_;
  UpdateClock node_clock_;
  Clock::time_point looked_;
  Clock::time_point news_at_;
  Clock::time_point began_;
  Clock::time_point starts_began_;
  Clock::duration starting_{};  ///< The part of this round that went into jobs which started.
  std::uint64_t users_ = 0;
};

GuaranteeScheduler& scheduler() {
  static auto* const instance = new GuaranteeScheduler;
  return *instance;
}

}  // namespace

void start_guarantee_scheduler() {
  Runtime::get().on_new_policy = [] {
    guarded("the count of jobs", [] { Guard::get().recount(); });
    wake_guarantee_scheduler(Urgency::kUrgent);
  };
  scheduler().start();
}

void wake_guarantee_scheduler(Urgency urgency) { scheduler().wake(urgency); }

}  // namespace steward
