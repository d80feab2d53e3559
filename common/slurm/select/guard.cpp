#include "slurm/select/guard.hpp"

#include <algorithm>

namespace steward {
namespace {

// A pass of the scheduler tests thousands of jobs, and need not read every node for each.
constexpr std::chrono::milliseconds kHealthFreshFor{5};
// A reservation begins without any update.
constexpr std::chrono::milliseconds kHealthStaleAfter{500};

bool holds_nodes(const job_record_t& job) {
  return (IS_JOB_RUNNING((&job)) || IS_JOB_SUSPENDED((&job))) && job.node_bitmap != nullptr;
}

}  // namespace

Guard& Guard::get() {
  static auto* const guard = new Guard;
  return *guard;
}

Claim Guard::claim_of(const job_record_t& job, Clock::time_point now) {
  const bool needs_user = !policy_->holders.by_user.empty() || !policy_->holders.by_group.empty();
  const Directory::Found user =
      needs_user ? Runtime::get().directory().peek(job.user_id, now) : nullptr;
  const bool takes_maximum = job.time_limit == NO_VAL && job.part_ptr != nullptr;
  return {policy_->holder_of(user.get(), view(job.account)),
          length_of(takes_maximum ? job.part_ptr->max_time : job.time_limit, job.time_min)};
}

void Guard::enter(const job_record_t& job, const Claim& claim) {
  holdings_.reset();
  ledger_.add(job.job_id, {claim, job.end_time, nodes_of(job.node_bitmap).indexes()});
}

void Guard::job_started(const job_record_t& job) {
  if (is_valid_) enter(job, claim_of(job));
}

void Guard::job_ended(const job_record_t& job) {
  if (!is_valid_) return;
  holdings_.reset();
  ledger_.remove(job.job_id);
}

void Guard::recount() {
  const std::shared_ptr<const Policy> policy = Runtime::get().in_force()->policy;
  if (!std::exchange(is_valid_, false) || policy != policy_) {
    holdings_.reset();
    site_.reset();
    ledger_ = Ledger();
    policy_ = policy;
    waiting_.assign(policy->guarantees.size(), false);
  }
  if (policy->guarantees.empty()) return;
  const Clock::time_point now = Clock::now();
  std::vector<JobId> running;
  for_each_in<job_record_t>(job_list, [&](const job_record_t& job) {
    if (!holds_nodes(job)) return;
    running.push_back(job.job_id);
    const Claim claim = claim_of(job, now);
    const Allocation* known = lookup(ledger_.jobs(), job.job_id);
    if (known == nullptr || known->claim.holder != claim.holder ||
        known->claim.length != claim.length || known->end != job.end_time ||
        known->nodes.size() != job.node_cnt) {
      enter(job, claim);
    }
  });
  if (running.size() != ledger_.jobs().size()) {
    std::sort(running.begin(), running.end());
    std::vector<JobId> gone;
    for (const auto& entry : ledger_.jobs()) {
      if (!std::binary_search(running.begin(), running.end(), entry.first))
        gone.push_back(entry.first);
    }
    holdings_.reset();
    for (const JobId job : gone) ledger_.remove(job);
  }
  is_valid_ = true;
}

const Holdings& Guard::holdings(const std::shared_ptr<const Site>& site, bool is_exact) {
  const Clock::duration age = Clock::now() - scanned_;
  if (is_exact || site != site_ || age > kHealthStaleAfter ||
      (age > kHealthFreshFor && node_clock_.may_have_changed(last_node_update))) {
    Health health = live_health(std::time(nullptr));
    if (site != site_ || !(health == health_)) holdings_.reset();
    health_ = std::move(health);
    site_ = site;
    scanned_ = Clock::now();
    node_clock_.checked(last_node_update);
  }
  if (!holdings_) holdings_.emplace(site_->guarantees, ledger_, health_, waiting_);
  return *holdings_;
}

void Guard::set_waiting(std::vector<bool> waiting) {
  if (waiting != waiting_) holdings_.reset();
  waiting_ = std::move(waiting);
}

void Guard::add_waiting(Holder holder) {
  if (!waiting_[holder]) holdings_.reset();
  waiting_[holder] = true;
}

}  // namespace steward
