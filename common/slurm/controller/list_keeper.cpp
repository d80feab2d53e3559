#include "slurm/controller/list_keeper.hpp"

#include <thread>
#include <unordered_set>

#include "slurm/controller/job_lists.hpp"
#include "slurm/controller/live_records.hpp"
#include "slurm/controller/stored_jobs.hpp"

// clang-format off
extern "C" {
#include <src/slurmctld/state_save.h>
}
// clang-format on

namespace steward {
namespace {

constexpr slurmctld_lock_t kSurvey{READ_LOCK, READ_LOCK, READ_LOCK, READ_LOCK, NO_LOCK};
constexpr slurmctld_lock_t kWriteNotes{READ_LOCK, WRITE_LOCK, NO_LOCK, NO_LOCK, NO_LOCK};
// The locks are given up between batches, so that clients are answered meanwhile.
constexpr std::size_t kBatch = 100;
constexpr std::chrono::milliseconds kBetweenBatches{10};

void add(SomeJobs& jobs, JobId id) {
  ++jobs.count;
  if (jobs.ids.size() < SomeJobs::kMostNamed && (slurm_conf.private_data & PRIVATE_DATA_JOBS) == 0)
    jobs.ids.push_back(id);
}

void note_unseen(const job_record_t& job, ListStatus& status) {
  for_each_in<part_record_t>(job.part_ptr_list, [&](const part_record_t& partition) {
    if (&partition != job.part_ptr && (status.unseen.size() < ListStatus::kMostPartitions ||
                                       status.unseen.contains(partition.name)))
      add(status.unseen[partition.name], job.job_id);
  });
}

/// A requeued job still counts in its partition until its nodes have let go of it.
bool is_queued(const job_record_t& job) {
  return IS_JOB_PENDING((&job)) && !IS_JOB_COMPLETING((&job)) && !IS_JOB_REVOKED((&job));
}

/// The scheduler has yet to pass it over. A job with a list is on trial for a budget, which may not
/// last until a later start.
bool is_on_trial(const job_record_t& job) {
  const auto reason = job.state_reason;
  const bool is_for_later = job.priority == 0 || reason == WAIT_DEPENDENCY || reason == WAIT_TIME;
  return is_queued(job) && stamp_of(job).value_or("").ends_with(kOnTrial) &&
         (is_for_later ? job.part_ptr_list == nullptr : reason == WAIT_NO_REASON);
}

/// Whether the job is to be cut, or to be routed again.
bool is_due(const Site& site, const job_record_t& job) {
  const bool has_started = !IS_JOB_PENDING((&job));
  if (has_started ? job.part_ptr_list == nullptr || job.part_ptr == nullptr : !is_queued(job))
    return false;
  const auto stamp = stamp_of(job);
  if (job.details == nullptr || (!stamp && !route_note_of(site, job))) return false;
  if (has_started) return true;
  if (site.policy->audit) return is_cut(job);
  return stamp !=
         route_stamp(site, job.restart_cnt) + (is_on_trial(job) ? std::string{kOnTrial} : "");
}

/// The directory is asked for the user now, so that a later round has the answer.
bool awaits_user(const Site& site, const job_record_t& job) {
  return is_queued(job) && !site.policy->audit && needs_user(site) &&
         !Runtime::get().directory().peek(job.user_id);
}

/// The list that a job waits with: after a requeue, what is left of the one that it had before.
Names waiting_list(const Site& site, const job_record_t& job, const RouteNote& note) {
  Names list = note.uncut;
  std::erase_if(list, [&](const std::string& name) {
    const Partition* partition = site.cluster->find_partition(name);
    return partition == nullptr || partition->is_retired;
  });
  return list.empty() ? split_list(view(job.partition)) : list;
}

Reroute ask_policy(const Site& site, const job_record_t& job, const Identity* user,
                   const Names& list, const PastRoute& past) {
  if (site.policy->audit) return {list, past, std::nullopt};
  const LiveRecords records(job.user_id);
  Request request{.job = job_of(job), .records = &records};
  if (needs_user(site) && user == nullptr)
    request.directory_problem = "the user directory has not answered";
  request.job.user = user;
  request.job.queued_in = list;
  request.job.counted_in = split_list(view(job.partition));
  request.has_select_wrapper = Runtime::get().plugins().select;
  return reroute(site, std::move(request), past);
}

}  // namespace

ListKeeper& ListKeeper::get() {
  static auto* const keeper = new ListKeeper;
  return *keeper;
}

void ListKeeper::start() {
  ticker_.start("steward-router", std::chrono::seconds(1),
                [this] { guarded("the router's thread", [this] { go_round(); }); });
  Runtime::get().report_lists = [] {
    const std::lock_guard lock(get().mutex_);
    return get().status_;
  };
}

void ListKeeper::expect(JobId id, Update update) {
  const std::lock_guard lock(mutex_);
  updates_[id] = std::move(update);
  ticker_.wake();
}

// Slurm takes any new list for the user's own choice, and clears its mark. It may also refuse the
// update, or a later plugin may edit the list.
void ListKeeper::settle(job_record_t& job) {
  const std::lock_guard lock(mutex_);
  const auto found = updates_.extract(job.job_id);
  if (found.empty()) return;
  const Update& update = found.mapped();
  const Names list = sorted(split_list(view(job.partition)));
  if (list != update.after && list == update.before) return;
  job.bit_flags &= ~std::uint64_t{JOB_PART_ASSIGNED};
  if (update.is_marked && list == update.after) job.bit_flags |= JOB_PART_ASSIGNED;
  write_route_note(job.spank_job_env, job.spank_job_env_size, update.note);
  // No update can take a memory back.
  if (update.loses_memory && IS_JOB_PENDING((&job)) && has_routed_memory(job))
    job.bit_flags &= ~std::uint64_t{JOB_MEM_SET};
  note_routed_memory(job.spank_job_env, job.spank_job_env_size, update.memory);
}

void ListKeeper::settle_all() {
  std::vector<JobId> ids;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& update : updates_) ids.push_back(update.first);
  }
  if (ids.empty()) return;
  while_serving(kWriteNotes, [&] {
    for (const JobId id : ids) {
      if (job_record_t* job = find_job_record(id)) settle(*job);
      const std::lock_guard lock(mutex_);
      updates_.erase(id);
    }
    last_job_update = std::time(nullptr);
    schedule_job_save();
  });
}

// During an outage the directory may have given too few groups, and a job too short a list.
void ListKeeper::follow_users() {
  const Directory& directory = Runtime::get().directory();
  const std::uint64_t generation = directory.generation();
  if (std::exchange(directory_generation_, generation) == generation || users_.empty()) return;
  std::unordered_set<Uid> changed;
  for (const Directory::ActiveUser& user : directory.active_users()) {
    const Uid uid = user.identity->uid.value_or(0);
    const Directory::Found* was = lookup(users_, uid);
    if (was == nullptr || **was == *user.identity) continue;
    changed.insert(uid);
    users_.erase(uid);
  }
  if (changed.empty()) return;
  while_serving(kWriteNotes, [&] {
    for_each_in<job_record_t>(job_list, [&](job_record_t& job) {
      if (!changed.contains(job.user_id) || !is_queued(job) || !stamp_of(job)) return;
      RouteNote note = read_route_note(job);
      note.stamp.clear();
      write_route_note(job.spank_job_env, job.spank_job_env_size, note);
      unrouted_.erase(job.job_id);
    });
  });
  has_work_left_ = true;
}

void ListKeeper::go_round() {
  if (!Runtime::get().plugins().job_submit) return;
  settle_all();
  follow_users();
  std::optional<ListStatus> status;
  std::vector<JobId> due;
  const bool is_served = while_serving(kSurvey, [&] {
    const auto site = Runtime::get().site();
    std::pair seen(site->routing_digest, slurm_conf.last_update);
    const bool is_new = std::exchange(seen_, seen) != seen;
    const Scope scope =
        std::exchange(has_work_left_, false) || is_new ? Scope::kAllJobs : Scope::kStartedJobs;
    if (scope == Scope::kStartedJobs && !job_clock_.may_have_changed(last_job_update)) return;
    job_clock_.checked(last_job_update);
    due = survey(*site, has_trials_ ? Scope::kAllJobs : scope, status.emplace());
  });
  if (!is_served) {
    has_work_left_ = true;  // A backup that takes over has other jobs.
    return;
  }
  for (std::size_t first = 0; first < due.size(); first += kBatch) {
    if (first != 0) std::this_thread::sleep_for(kBetweenBatches);
    while_serving(kChangePartitions, [&] {
      const auto site = Runtime::get().site();
      for (const JobId id : std::span(due).subspan(first, std::min(kBatch, due.size() - first))) {
        if (job_record_t* job = find_job_record(id))
          guarded("the routing of a queued job", [&] { tend(*site, *job, *status); });
      }
    });
  }
  const std::lock_guard lock(mutex_);
  const std::uint64_t rounds = status_.rounds + 1;
  if (status) status_ = std::move(*status);
  status_.rounds = rounds;
}

std::vector<JobId> ListKeeper::survey(const Site& site, Scope scope, ListStatus& status) {
  std::vector<JobId> due;
  decltype(unrouted_) still_unrouted;
  for_each_in<job_record_t>(job_list, [&](const job_record_t& job) {
    if (scope == Scope::kStartedJobs && IS_JOB_PENDING((&job)) && job.restart_cnt == 0 &&
        !unrouted_.contains(job.job_id))
      return;
    if (!is_due(site, job)) {
      if (is_on_trial(job)) has_work_left_ = true;
      if (IS_JOB_RUNNING((&job)) || IS_JOB_SUSPENDED((&job))) note_unseen(job, status);
      return;
    }
    const std::string* tried = lookup(unrouted_, job.job_id);
    if (tried != nullptr && is_queued(job) && *tried == route_stamp(site, job.restart_cnt)) {
      still_unrouted[job.job_id] = *tried;
      return add(status.unrouted, job.job_id);
    }
    has_work_left_ = has_work_left_ || is_queued(job);
    if (!awaits_user(site, job)) due.push_back(job.job_id);
  });
  unrouted_ = std::move(still_unrouted);
  return due;
}

void ListKeeper::tend(const Site& site, job_record_t& job, ListStatus& status) {
  settle(job);
  std::optional<RouteNote> note = is_due(site, job) ? route_note_of(site, job) : std::nullopt;
  if (!note) return;
  if (is_queued(job)) return route_again(site, job, std::move(*note), status);
  note->stamp.clear();
  for_each_in<part_record_t>(job.part_ptr_list, [&](const part_record_t& partition) {
    add_once(note->uncut, std::string(partition.name));
  });
  write_route_note(job.spank_job_env, job.spank_job_env_size, note);
  cut_list(job);
  schedule_job_save();
}

void ListKeeper::route_again(const Site& site, job_record_t& job, RouteNote note,
                             ListStatus& status) {
  const Names had = waiting_list(site, job, note);
  if (had.empty()) return;
  // What routing gave and is retired since was not taken out by another plugin.
  if (!note.uncut.empty())
    std::erase_if(note.route.given, [&](const std::string& name) {
      return has(note.uncut, name) && !has(had, name);
    });
  const Directory::Found user =
      needs_user(site) ? Runtime::get().directory().peek(job.user_id) : nullptr;
  if (user) users_.try_emplace(job.user_id, user);
  Reroute answer = ask_policy(site, job, user.get(), had, note.route);
  if (answer.refusal && answer.refusal->cause == Refused::Cause::kTryAgain) return;
  if (sorted(answer.list) != sorted(split_list(view(job.partition)))) {
    if (change_list(job, answer.list)) {
      log_info(text("JobId={} is routed again, to {}", job.job_id, job.partition));
      // This ends a backfill cycle, whose queue has the old list. A requeued job is in none.
      if (note.uncut.empty()) last_part_update = std::time(nullptr);
      queue_job_scheduler();
    } else {
      answer.route = note.route;
      answer.refusal = {Refused::Cause::kAccess, "association",
                        text("its user has no association in {}", join(answer.list, ", "))};
    }
  }
  if (!answer.refusal && site.policy->has_dates()) release_if_it_lacked_nodes(job);
  const std::string stamp = route_stamp(site, job.restart_cnt);
  const bool is_current = !answer.refusal && !site.policy->audit;
  write_route_note(job.spank_job_env, job.spank_job_env_size,
                   RouteNote{is_current ? stamp : "", std::move(answer.route), {}});
  schedule_job_save();
  if (!answer.refusal) return;
  unrouted_[job.job_id] = stamp;
  add(status.unrouted, job.job_id);
  log_info(text("warning: JobId={} no longer routes, and keeps its partitions {}: {}", job.job_id,
                job.partition, answer.refusal->reason));
}

}  // namespace steward
