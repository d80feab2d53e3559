#include "slurm/select/pending_jobs.hpp"

#include "slurm/select/launch.hpp"

namespace steward {
namespace {

// How long a round reads jobs for the first time, and how long it reads others again. A long queue
// has few rounds, so there the latter is a part of the time that the walk has taken.
constexpr std::chrono::microseconds kFirstReadsLast{2000};
constexpr std::chrono::microseconds kSecondReadsLast{500};
constexpr std::size_t kSpareKinds = 1000;

std::uint64_t mixed(std::uint64_t print, std::uint64_t number) {
  return std::rotl((print ^ number) * 0x9e3779b97f4a7c15U, 29);
}

/// The fields of the record itself whose change may let a job start, or stop it.
std::uint64_t print_of(const job_record_t& job) {
  const std::uint32_t reason = waits_for_nodes(job.state_reason) ? 0 : job.state_reason;
  return mixed(mixed(mixed(1, reason), job.time_limit),
               std::bit_cast<std::uintptr_t>(job.partition)) |
         1U;
}

/// Equal for jobs that have the same shape and meet the same limits.
std::uint64_t kind_of(const job_record_t& job) {
  const JobDetails& details = *job.details;
  std::uint64_t print = 1;
  const auto mix = [&](std::uint64_t number) { print = mixed(print, number); };
  for (const std::uint64_t number : std::initializer_list<std::uint64_t>{
           job.user_id, job.assoc_id, job.qos_id, job.time_limit, job.time_min, details.min_nodes,
           details.max_nodes, details.num_tasks, details.ntasks_per_node,
           details.orig_cpus_per_task, details.orig_pn_min_cpus, details.orig_pn_min_memory,
           details.whole_node, details.overcommit, job.het_job_id,
           job.bit_flags & (JOB_MEM_SET | JOB_CPUS_SET | JOB_NTASKS_SET)}) {
    mix(number);
  }
  if (const multi_core_data_t* cores = details.mc_ptr) {
    mix(cores->threads_per_core);
    mix(cores->ntasks_per_core);
  }
  for (const char* words : std::initializer_list<const char*> {
         job.account, job.partition, job.licenses, job.alloc_node, details.features,
             details.req_nodes, details.exc_nodes, job.tres_per_job, job.tres_per_node,
             job.tres_per_socket, job.tres_per_task, job.mem_per_tres, job.cpus_per_tres,
#if STEWARD_SLURM_SINCE(24, 11)
             details.qos_req
#endif
       }) {
    mix(words == nullptr ? 0 : std::hash<std::string_view>{}(words));
  }
  return print;
}

}  // namespace

void PendingJobs::start_afresh(const std::shared_ptr<const Site>& site) {
  known_.clear();
  kinds_.clear();
  snapshot_.shapes.clear();
  shapes_.emplace(*site);
  site_ = site;
}

/// Whether the shape counts for a guarantee that has room.
bool PendingJobs::may_start(Guard& guard, std::size_t shape) {
  bool may = false;
  for (const GuaranteeIndex index : snapshot_.shapes[shape].claim.guarantees) {
    if (!has_queue_[index])
      has_room_[index] = has_room(guard.forecast().scene(), guard.holds(), index);
    has_queue_[index] = true;
    may = may || has_room_[index];
  }
  return may;
}

void PendingJobs::read(Guard& guard, job_record_t& job, Known& known, bool may_take_long) {
  const auto [entry, is_new] =
      kinds_.try_emplace(kind_of(job), Kind{snapshot_.shapes.size(), 0, {}});
  Kind& kind = entry->second;
  if (is_new) snapshot_.shapes.emplace_back();
  if (kind.round != round_) {
    Claim claim = guard.claim_of(job);
    BorrowerKinds in_any = 0;
    for (part_record_t* partition : partitions_of(job)) {
      const BorrowerKinds kinds = borrower_kinds(*site_->holders, job, partition);
      claim.kinds &= kinds;
      in_any |= kinds;
    }
    snapshot_.shapes[kind.shape] = shapes_->of(needs_of(job, std::move(claim)));
    snapshot_.shapes[kind.shape].other_kinds = in_any;
    kind = {kind.shape, round_, {}};
  }
  const part_record_t* first =
      job.part_ptr_list == nullptr ? job.part_ptr : partitions_of(job).front();
  known.job = {.rank = rank_of(job, first),
               .shape = kind.shape,
               .can_pass_queue = can_pass_queue(job),
               .het_leader = job.het_job_id};
  // A job's stored reason may be minutes old. So where a start depends on it, Slurm is asked anew.
  known.is_ready.reset();
  if (may_start(guard, kind.shape) && (may_take_long || job.details->depend_list == nullptr)) {
    known.is_ready = is_ready(job);
    if (*known.is_ready && !kind.is_within_limits) kind.is_within_limits = is_within_limits(job);
    known.is_ready = *known.is_ready && *kind.is_within_limits;
  }
  known.print = print_of(job);
}

bool PendingJobs::gather(Guard& guard, const std::shared_ptr<const Site>& site) {
  // A walk that an exception has ended may have left a kind without its shape.
  if (std::exchange(is_walking_, true) || site != site_ ||
      kinds_.size() > 2 * known_.size() + kSpareKinds)
    start_afresh(site);
  const bool has_read_all = walk(guard);
  is_walking_ = false;
  return has_read_all;
}

bool PendingJobs::walk(Guard& guard) {
  ++round_;
  has_queue_.assign(site_->guarantees.size(), false);
  has_room_ = has_queue_;
  const Forecast& forecast = guard.forecast();
  snapshot_.ledger = &forecast.ledger();
  snapshot_.health = forecast.scene().health;
  snapshot_.planned = &forecast.planned();
  snapshot_.now = std::time(nullptr);
  snapshot_.queue.clear();

  const Clock::time_point began = Clock::now();
  guard.follow_known_plans();
  std::vector<std::pair<job_record_t*, Known*>> jobs;
  std::vector<std::size_t> unread;
  jobs.reserve(known_.size());
  for_each_in<job_record_t>(job_list, [&](job_record_t& job) {
    if (!IS_JOB_PENDING((&job)) || job.details == nullptr) return;
    if (job.sched_nodes != nullptr) guard.follow_plan(job, true);
    if (job.priority == 0 || job.resv_name != nullptr || job.part_ptr == nullptr) return;
    Known& known = known_[job.job_id];
    known.round = round_;
    if (known.print != print_of(job)) unread.push_back(jobs.size());
    jobs.emplace_back(&job, &known);
  });
  if (known_.size() > jobs.size())
    std::erase_if(known_, [&](const auto& entry) { return entry.second.round != round_; });

  Clock::time_point from = Clock::now();
  const auto rereads_last = std::max<Clock::duration>(kSecondReadsLast, (from - began) / 2);
  for (const std::size_t place : unread) {
    const auto [job, known] = jobs[place];
    if (Clock::now() - from <= kFirstReadsLast) read(guard, *job, *known, false);
    if (known->print == 0) return false;
  }
  from = Clock::now();
  if (jobs.empty()) all_read_ = from;
  for (std::size_t left = jobs.size(); left > 0 && Clock::now() - from <= rereads_last; --left) {
    if (next_to_read_ >= jobs.size()) next_to_read_ = 0;
    if (next_to_read_ == 0) all_read_ = std::exchange(turn_began_, from);
    const auto [job, known] = jobs[next_to_read_++];
    read(guard, *job, *known, true);
    if (left == 1) all_read_ = from;
  }

  for (const auto& [job, known] : jobs) {
    const bool is_asked = may_start(guard, known->job.shape) && known->is_ready;
    if (is_asked ? !*known->is_ready : !waits_for_nodes(job->state_reason)) continue;
    PendingJob& next = snapshot_.queue.emplace_back(known->job);
    next.rank.priority = job->priority;
    next.tasks = startable_tasks(*job);
  }
  for (const PlannedJob& claim : forecast.claims()) {
    const auto job = std::ranges::find(snapshot_.queue, claim.rank.id,
                                       [](const PendingJob& one) { return one.rank.id; });
    if (job != snapshot_.queue.end() && !forecast.awaits_victims(claim)) job->has_made_room = true;
  }
  return true;
}

}  // namespace steward
