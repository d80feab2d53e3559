#include "slurm/select/keeper.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "slurm/select/guard.hpp"
#include "slurm/select/launch.hpp"

namespace steward {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr milliseconds kPeriod{250};
constexpr seconds kLookAnywayAfter{5};
/// A round holds the scheduler's locks, so it stops starting jobs after this long.
constexpr milliseconds kRoundLasts{50};
constexpr std::size_t kMostFailuresPerHolder = 8;
constexpr seconds kRetryAfter{10};
constexpr std::string_view kHeldReason = "Nodes are held for guarantees";

struct Pending {
  job_record_t* job;
  Claim claim;
  std::size_t nodes;
};

/// The jobs of one holder that could not start, for as long as its nodes stay as they were.
struct Failures {
  NodeSet home;
  std::uint64_t busy_cpus = 0;
  Clock::time_point since;
  std::set<JobId> jobs;
};

std::size_t least_nodes(const job_record_t& job) {
  const std::size_t widest = job.part_ptr == nullptr ? 0 : job.part_ptr->max_cpu_cnt;
  const std::size_t by_cpus = widest == 0 || job.part_ptr_list != nullptr
                                  ? 1
                                  : (given(job.details->min_cpus) + widest - 1) / widest;
  return std::max<std::size_t>({job.details->min_nodes, by_cpus, 1});
}

NodeSet partition_nodes(const job_record_t& job) {
  NodeSet nodes;
  for (const part_record_t* partition : partitions_of(job))
    nodes |= nodes_of(partition->node_bitmap);
  return nodes;
}

void set_reason(job_record_t& job, bool is_held) {
  if (is_held == (view(job.state_desc) == kHeldReason)) return;
  xfree(job.state_desc);
  if (is_held) {
    // Slurm clears the text of a job that waits for resources in each pass, with or without us.
    job.state_reason = WAIT_RESOURCES;
    assign(job.state_desc, kHeldReason);
  }
  last_job_update = std::time(nullptr);
}

class Keeper {
 public:
  Ticker ticker;
  std::atomic<bool> is_wanted = false;

  void round() {
    Runtime& runtime = Runtime::get();
    const std::uint64_t users = runtime.directory().generation();
    const bool has_news = is_wanted.exchange(false) ||
                          job_clock_.may_have_changed(last_job_update) ||
                          node_clock_.may_have_changed(last_node_update) || users != users_;
    if (!has_news && guard_.is_valid() && Clock::now() - looked_ < kLookAnywayAfter) return;
    looked_ = Clock::now();
    users_ = users;
    job_clock_.checked(last_job_update);
    node_clock_.checked(last_node_update);

    guard_.recount();
    site_ = runtime.site();
    if (site_->guarantees.empty() || site_->policy->audit) return;
    survey();
    note_who_waits();
    if (!slurmctld_config.scheduling_disabled) start_jobs();
    explain_waits();
    site_.reset();
  }

 private:
  void survey() {
    const std::size_t holders = site_->guarantees.size();
    pending_.clear();
    busy_cpus_.assign(holders, 0);
    failures_.resize(holders);
    const UnixTime now = std::time(nullptr);
    for_each_in<job_record_t>(job_list, [&](job_record_t& job) {
      if (!IS_JOB_PENDING((&job))) {
        const Allocation* tenancy = lookup(guard_.ledger().jobs(), job.job_id);
        if (tenancy != nullptr && tenancy->claim.holder != kNoHolder)
          busy_cpus_[tenancy->claim.holder] += job.total_cpus;
      } else if (job.details != nullptr && job.priority != 0 && job.resv_name == nullptr &&
                 job.details->begin_time <= now && waits_for_nodes(job.state_reason)) {
        pending_.push_back({&job, guard_.claim_of(job, looked_), least_nodes(job)});
      }
    });
  }

  [[nodiscard]] bool can_reach_pool(const Pending& pending) const {
    return (partition_nodes(*pending.job) & site_->guarantees[pending.claim.holder].pool).size() >=
           pending.nodes;
  }

  void note_who_waits() {
    const Holdings& holdings = guard_.holdings(site_, true);
    std::vector<bool> waiting(site_->guarantees.size());
    for (const Pending& pending : pending_) {
      const Holder holder = pending.claim.holder;
      if (holder == kNoHolder || waiting[holder]) continue;
      waiting[holder] = pending.nodes <= holdings.of(holder).unmet && can_reach_pool(pending);
    }
    guard_.set_waiting(std::move(waiting));
  }

  /// The most nodes that a job of the holder could start on now, within its guarantee.
  std::size_t reach(Holder holder) {
    const Holdings& holdings = guard_.holdings(site_, false);
    const Holding& holding = holdings.of(holder);
    const bool has_spare_cpus = site_->nodes().total(kCpus, guard_.ledger().alone(holder)) >
                                static_cast<double>(busy_cpus_[holder]);
    const std::size_t idle =
        holding.room == 0 ? 0 : (holdings.idle() & site_->guarantees[holder].pool).size();
    return std::min(holding.room, idle) + (has_spare_cpus ? holding.used.size() : 0);
  }

  void start_jobs() {
    std::vector<std::vector<Pending*>> queues(site_->guarantees.size());
    for (Pending& pending : pending_) {
      if (pending.claim.holder != kNoHolder) queues[pending.claim.holder].push_back(&pending);
    }
    for (std::size_t turn = 0; turn < queues.size(); ++turn) {
      if (Clock::now() - looked_ > kRoundLasts && turn > 0) return wake_keeper();
      next_holder_ = (next_holder_ + 1) % queues.size();
      if (!queues[next_holder_].empty()) serve(next_holder_, queues[next_holder_]);
    }
  }

  void serve(Holder holder, std::vector<Pending*>& queue) {
    std::size_t most = reach(holder);
    if (most == 0) return;
    Failures& failures = failures_[holder];
    const Holding& holding = guard_.holdings(site_, false).of(holder);
    const bool has_room = holding.room > 0;
    if (NodeSet home = holding.used | holding.held; home != failures.home ||
                                                    busy_cpus_[holder] != failures.busy_cpus ||
                                                    looked_ - failures.since > kRetryAfter) {
      failures = {std::move(home), busy_cpus_[holder], looked_, {}};
    }
    std::sort(queue.begin(), queue.end(), [](const Pending* a, const Pending* b) {
      return std::pair(~a->job->priority, a->job->job_id) <
             std::pair(~b->job->priority, b->job->job_id);
    });
    std::size_t failed = has_room ? 0 : failures.jobs.size();
    for (const Pending* pending : queue) {
      if (failed >= kMostFailuresPerHolder || most == 0 || !guard_.is_valid()) return;
      job_record_t& job = *pending->job;
      if (pending->nodes > most || failures.jobs.contains(job.job_id) || !can_reach_pool(*pending))
        continue;
      guard_.confined = &job;
      const bool is_started = start_now(job);
      guard_.confined = nullptr;
      if (is_started) {
        wake_keeper();  // The rest of an array is a new record.
        busy_cpus_[holder] += job.total_cpus;
        most = reach(holder);
      } else {
        failures.jobs.insert(job.job_id);
        ++failed;
      }
      if (Clock::now() - looked_ > kRoundLasts) return wake_keeper();
    }
  }

  /// A job is held if enough nodes are idle for it, but not enough that it may have.
  void explain_waits() {
    const Holdings& holdings = guard_.holdings(site_, false);
    std::map<std::tuple<Holder, Minutes, std::string_view>, std::pair<std::size_t, std::size_t>>
        counts;
    for (const Pending& pending : pending_) {
      job_record_t& job = *pending.job;
      if (!IS_JOB_PENDING((&job)) || !waits_for_nodes(job.state_reason)) continue;
      const auto [entry, is_new] =
          counts.try_emplace({pending.claim.holder, pending.claim.length, view(job.partition)});
      if (is_new) {
        const NodeSet idle = partition_nodes(job) & holdings.idle();
        entry->second = {idle.size(),
                         idle.empty() ? 0 : (idle - holdings.barred(pending.claim)).size()};
      }
      set_reason(job, pending.nodes <= entry->second.first && pending.nodes > entry->second.second);
    }
  }

  Guard& guard_ = Guard::get();
  std::shared_ptr<const Site> site_;
  std::vector<Pending> pending_;
  std::vector<std::uint64_t> busy_cpus_;
  std::vector<Failures> failures_;
  Holder next_holder_ = 0;
  UpdateClock job_clock_;
  UpdateClock node_clock_;
  Clock::time_point looked_;
  std::uint64_t users_ = 0;
};

Keeper& keeper() {
  static auto* const instance = new Keeper;
  return *instance;
}

}  // namespace

void start_keeper() {
  Runtime::get().on_new_policy = [] {
    guarded("the count of jobs", [] { Guard::get().recount(); });
    wake_keeper();
  };
  keeper().ticker.start("steward-keeper", kPeriod, [] {
    if (!Runtime::get().has_guarantees) return;
    while_serving(kSchedule, [] {
      guarded(
          "the keeper", [] { Guard::get().confined = nullptr; }, [] { keeper().round(); });
    });
  });
}

void wake_keeper() {
  if (!keeper().is_wanted.exchange(true)) keeper().ticker.wake();
}

}  // namespace steward
