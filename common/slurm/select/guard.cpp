#include "slurm/select/guard.hpp"

#include <algorithm>

#include "slurm/controller/live_records.hpp"
#include "slurm/select/preemptions.hpp"
#include "slurm/select/topology.hpp"

namespace steward {
namespace {

// A pass of the scheduler tests thousands of jobs, and need not read every node for each.
constexpr std::chrono::milliseconds kHealthFreshFor{5};
// A reservation begins without any update.
constexpr std::chrono::milliseconds kHealthStaleAfter{500};

/// Backfill asks about a job for each of its partitions, and for each gap in its plan.
constexpr std::size_t kMostPicks = 100;

bool holds_nodes(const job_record_t& job) {
  return (IS_JOB_RUNNING((&job)) || IS_JOB_SUSPENDED((&job))) && job.node_bitmap != nullptr;
}

/// With preemption on, backfill gives a job of a NoReserve QOS a limit of one minute while it tries
/// and starts it, and only then the real one again.
bool may_hide_its_limit(const job_record_t& job) {
  return job.time_limit == 1 && slurm_conf.preempt_mode != PREEMPT_MODE_OFF &&
         slurmctld_diag_stats.bf_active != 0 && job.qos_ptr != nullptr &&
         (job.qos_ptr->flags & QOS_FLAG_NO_RESERVE) != 0;
}

}  // namespace

Minutes longest_run(const job_record_t& job) {
  if (may_hide_its_limit(job)) return kUnlimited;
  const bool takes_maximum = job.time_limit == NO_VAL && job.part_ptr != nullptr;
  return length_of(takes_maximum ? job.part_ptr->max_time : job.time_limit, job.time_min);
}

Guard& Guard::get() {
  static auto* const guard = new Guard;
  return *guard;
}

Claim Guard::claim_of(job_record_t& job, Clock::time_point now) {
  const Holders& holders = *holders_;
  const Directory::Found user =
      holders.needs_user() ? Runtime::get().directory().peek(job.user_id, now) : nullptr;
  Principal principal{
      user.get(), view(job.account), {}, job.qos_ptr == nullptr ? "" : view(job.qos_ptr->name)};
  if (holders.members.names_any(kByAccount) && job.assoc_ptr != nullptr) {
    const Names* known = lookup(parents_, principal.account);
    principal.parent_accounts =
        known != nullptr ? *known : parents_[std::string(principal.account)] = parent_accounts(job);
  }
  return {holders.all_of(principal), longest_run(job), borrower_kinds(holders, job, job.part_ptr)};
}

void Guard::enter(const job_record_t& job, Claim claim) {
  forecast_.forget();
  Allocation allocation =
      allocation_of(job, std::move(claim), nodes_of(job.node_bitmap), counts_gpu_types_);
  if (has_trial_) trial_.add(job.job_id, allocation);
  ledger_.add(job.job_id, std::move(allocation));
}

void Guard::leave(JobId job) {
  forecast_.forget();
  ledger_.remove(job);
  if (has_trial_) trial_.remove(job);
}

void Guard::job_started(job_record_t& job) {
  if (!is_valid_) return;
  drop_plan(job.job_id);
  enter(job, claim_of(job));
}

bool Guard::job_ended(const job_record_t& job) {
  const Allocation* allocation = is_valid_ ? ledger_.find(job.job_id) : nullptr;
  if (allocation == nullptr) return false;
  const std::vector<GuaranteeIndex>& own = allocation->claim.guarantees;
  const bool is_awaited = has(waiting_, true) || !forecast_.claims().empty() ||
                          std::any_of(own.begin(), own.end(), [&](auto i) {
                            return i < has_queue_.size() && has_queue_[i];
                          });
  leave(job.job_id);
  return is_awaited;
}

void Guard::recount() {
  const std::shared_ptr<const Site> site = Runtime::get().last_site();
  if (!site) return invalidate();
  const std::shared_ptr<const Policy>& policy = site->policy;
  holders_ = site->holders;
  if (!std::exchange(is_valid_, false) || policy != policy_ ||
      site->guarantees.counts_gpu_types() != counts_gpu_types_) {
    counts_gpu_types_ = site->guarantees.counts_gpu_types();
    has_trial_ = site->trial != nullptr;
    trial_ = Ledger();
    forecast_.forget();
    shapes_.reset();
    ledger_ = Ledger();
    site_.reset();
    if (policy != policy_) set_waiting({}, {});
    policy_ = policy;
  }
  if (policy->guarantees.empty()) return;
  if (shapes_ && shapes_->is_full()) shapes_.emplace(*site_);
  parents_.clear();
  const Clock::time_point now = Clock::now();
  std::vector<JobId> running;
  for_each_in<job_record_t>(job_list, [&](job_record_t& job) {
    if (!holds_nodes(job)) return;
    running.push_back(job.job_id);
    Claim claim = claim_of(job, now);
    const Ledger::Entry* known = lookup(ledger_.jobs(), job.job_id);
    if (known == nullptr || known->matched != claim || known->allocation.end != job.end_time ||
        known->allocation.nodes.size() != job.node_cnt ||
        (job.resv_ptr == nullptr && !known->allocation.reserved.empty())) {
      enter(job, std::move(claim));
    }
  });
  if (running.size() != ledger_.jobs().size()) {
    std::sort(running.begin(), running.end());
    std::vector<JobId> gone;
    for (const auto& entry : ledger_.jobs()) {
      if (!std::binary_search(running.begin(), running.end(), entry.first))
        gone.push_back(entry.first);
    }
    for (const JobId job : gone) leave(job);
  }
  is_valid_ = true;
}

void Guard::bind(const std::shared_ptr<const Site>& site) {
  is_valid_ = false;  // Until all is done, in case anything fails.
  forecast_.forget();
  forecast_.clear();
  picks_.clear();
  plan_prints_.clear();
  std::vector<Coming> coming;
  for (const auto& later : site->coming) coming.push_back({later->time, &later->guarantees});
  ledger_.bind(site->guarantees, coming);
  if (site->trial) trial_.bind(site->trial->guarantees);
  topology_ = live_topology(*site->cluster);
  shapes_.emplace(*site);
  site_ = site;
  is_valid_ = true;
}

bool Guard::refresh(const std::shared_ptr<const Site>& site, bool is_exact) {
  const bool is_new = site != site_;
  if (is_new) bind(site);
  const JobId next = now_tested_;
  if (const JobId tested = last_tested_; tested != 0) {
    if (tested != next) last_tested_ = 0;
    if (job_record_t* job = find_job_record(tested)) follow_plan(*job, tested == next);
  }
  if (!is_rehearsing) drop_void_claims(forecast_);
  const Clock::duration age = Clock::now() - scanned_;
  if (!is_exact && !is_new && age <= kHealthStaleAfter &&
      (age <= kHealthFreshFor || !node_clock_.may_have_changed(last_node_update))) {
    return false;
  }
  Health health = live_health(std::time(nullptr));
  health.topology = topology_;
  const bool has_changed = !(health == health_);
  if (has_changed) forecast_.forget();
  health_ = std::move(health);
  if (has_changed && !is_rehearsing) drop_void_claims(forecast_);
  scanned_ = Clock::now();
  node_clock_.checked(last_node_update);
  return has_changed;
}

void Guard::drop_plan(JobId job) {
  if (plan_prints_.erase(job) > 0) forecast_.drop_plan(job);
}

void Guard::backfill_picks(PlannedJob pick) {
  if (!picks_.empty() && picks_.back().rank.id != pick.rank.id) picks_.clear();
  std::erase_if(picks_, [&](const PlannedJob& earlier) {
    return earlier.start == pick.start && earlier.allocation.nodes == pick.allocation.nodes;
  });
  if (picks_.size() >= kMostPicks) picks_.erase(picks_.begin());
  picks_.push_back(std::move(pick));
}

void Guard::follow_plan(job_record_t& job, bool may_be_replanning) {
  const bool is_queued = IS_JOB_PENDING((&job)) && job.details != nullptr && job.priority != 0;
  if (!is_queued || job.sched_nodes == nullptr || job.start_time == 0) {
    if (!is_queued || !may_be_replanning) drop_plan(job.job_id);
    return;
  }
  const std::size_t print = std::hash<std::string_view>{}(job.sched_nodes) ^
                            (static_cast<std::size_t>(job.start_time) << 32 | job.priority);
  if (const std::size_t* known = lookup(plan_prints_, job.job_id); known && *known == print) return;
  const NodeSet nodes = site_->nodes().search(job.sched_nodes).value_or(NodeTable::Found()).nodes;
  const bool is_new = plan_prints_.insert_or_assign(job.job_id, print).second;
  const NodeSet closed = closed_by(job, nodes);
  std::optional<PlannedJob> picked;
  if (!picks_.empty() && picks_.back().rank.id == job.job_id)
    picked = plan_from(picks_, closed, job.start_time, site_->guarantees);
  // Backfill plans several tasks of an array under one id, and the first is the one to keep.
  if (!picked && !is_new && job.array_recs != nullptr) return;
  PlannedJob plan = picked ? std::move(*picked) : plan_without_pick(job, closed);
  const Minutes length = plan.allocation.claim.length;
  plan.is_due = picked && job.het_job_id != 0 && job.start_time <= std::time(nullptr);
  plan.start = job.start_time;
  plan.allocation.end = JobShape{{{}, length}, {}, {}}.end_if_started(plan.start);
  forecast_.add_plan(std::move(plan));
}

PlannedJob Guard::plan_without_pick(job_record_t& job, const NodeSet& nodes) {
  // From 24.11 Slurm holds the lock of the job's part_ptr_list while it asks when the job would
  // start, and to take it again is fatal. So the partitions are found by name.
  std::optional<unsigned> tier;
  for (const std::string& name : split_list(view(job.partition))) {
    const Partition* partition = site_->cluster->find_partition(name);
    if (partition != nullptr && partition->nodes.includes(nodes))
      tier = std::max(tier.value_or(0), partition->tier);
  }
  Rank rank = rank_of(job, job.part_ptr);
  rank.tier = tier.value_or(rank.tier);
  return {rank,
          0,
          {.claim = site_->guarantees.narrow(claim_of(job)),
           .nodes = nodes.indexes(),
           .id = job.job_id,
           .het_leader = job.het_job_id}};
}

void Guard::follow_known_plans() {
  std::vector<JobId> planned;
  planned.reserve(plan_prints_.size());
  for (const auto& entry : plan_prints_) planned.push_back(entry.first);
  for (const JobId id : planned) {
    job_record_t* job = find_job_record(id);
    job == nullptr ? drop_plan(id) : follow_plan(*job, slurmctld_diag_stats.bf_active != 0);
  }
}

void Guard::set_waiting(std::vector<bool> waiting, std::vector<bool> has_queue) {
  if (waiting != waiting_) forecast_.forget();
  waiting_ = std::move(waiting);
  has_queue_ = std::move(has_queue);
}

void Guard::add_waiting(GuaranteeIndex guarantee) {
  waiting_.resize(policy_->guarantees.size());
  if (!waiting_[guarantee]) forecast_.forget();
  waiting_[guarantee] = true;
}

}  // namespace steward
