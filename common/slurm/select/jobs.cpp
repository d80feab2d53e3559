#include "slurm/select/jobs.hpp"

#include <algorithm>

#include "placement/ordering.hpp"
#include "site/only_for.hpp"
#include "slurm/select/guard.hpp"
#include "slurm/select/keeper.hpp"
#include "slurm/select/ranking.hpp"
#include "slurm/select/spec_jobs.hpp"

namespace steward {
namespace {

/// Slurm asks alike at submit and later. A job that is queued already must wait, not fail for good,
/// when a new guarantee leaves it too little.
constexpr UnixTime kSubmitLasts = 2;

/// The job that this thread has last found nodes for. Slurm also replays running jobs to us.
thread_local const job_record_t* just_placed = nullptr;

class Steering {
 public:
  explicit Steering(const JobTest& test)
      : test_(test),
        job_(*test.job),
        site_(Runtime::get().site()),
        offered_(nodes_of(test.nodes)),
        candidates_(offered_ & site_->nodes().all()) {}

  int run() {
    const int result = choose();
    if (result != SLURM_SUCCESS) fill(test_.nodes, offered_);
    if (result == SLURM_SUCCESS && is_start()) just_placed = &job_;
    return result;
  }

 private:
  [[nodiscard]] bool is_start() const { return test_.mode == SELECT_MODE_RUN_NOW; }

  int choose() {
    if (const auto spec = spec_of(job_)) {
      Result<SpecNodes> placement = SpecNodes::of(site_->catalog, *spec);
      if (!placement) return SLURM_ERROR;
      placement_ = std::move(*placement);
    }
    if (!site_->policy->audit) {
      keep_off_restricted_flavors();
      if (is_start()) prefer_own_nodes();
    }
    if (site_->guarantees.empty()) return attempt(candidates_);
    Guard& guard = Guard::get();
    if (!guard.is_valid()) {
      wake_keeper();
      return test_.mode == SELECT_MODE_TEST_ONLY || site_->policy->audit ? attempt(candidates_)
                                                                         : SLURM_ERROR;
    }
    claim_ = guard.claim_of(job_);
    if (site_->policy->audit) return audit();
    note_holder_waits();
    return test_.mode == SELECT_MODE_TEST_ONLY ? could_ever_run() : within_the_rule();
  }

  void keep_off_restricted_flavors() {
    if (!site_->restricted.intersects(candidates_)) return;
    const Partition* partition = job_.part_ptr == nullptr
                                     ? nullptr
                                     : site_->cluster->find_partition(view(job_.part_ptr->name));
    NodeSet barred = off_limits(
        *site_, need_per_node(resources_of(job_),
                              partition == nullptr ? MemoryDefaults() : partition->memory));
    preferences_.meant_for_it = site_->restricted - barred;
    if (job_.resv_ptr != nullptr) barred -= nodes_of(job_.resv_ptr->node_bitmap);
    candidates_ -= barred;
  }

  void prefer_own_nodes() {
    const ManagedPartition* lane =
        job_.part_ptr == nullptr ? nullptr : site_->managed_named(view(job_.part_ptr->name));
    if (lane == nullptr || lane->role == ManagedPartition::Role::kOwn ||
        lane->role == ManagedPartition::Role::kAffiliates)
      return;
    const Directory::Found user = Runtime::get().directory().peek(job_.user_id);
    preferences_.memberships = site_->memberships(user.get(), view(job_.account));
  }

  [[nodiscard]] int attempt(const NodeSet& nodes) const { return attempt(nodes, test_); }

  [[nodiscard]] int attempt(const NodeSet& nodes, const JobTest& test) const {
    const Ranking ranking(is_start() ? job_order(*site_, preferences_) : NodeOrder(), nodes);
    return placement_ ? run_with_spec(test, *placement_, nodes) : test.run_on(nodes);
  }

  int audit() {
    const int result = attempt(candidates_);
    if (result != SLURM_SUCCESS || !is_start()) return result;
    const NodeSet chosen = nodes_of(test_.nodes);
    const Holdings& holdings = Guard::get().holdings(site_, true);
    if (!holdings.permits(claim_, chosen)) {
      log_info(text("audit: JobId={}: would keep it off {}, held for guarantees", job_.job_id,
                    printable(site_->nodes().hostlist(chosen & holdings.barred(claim_)))));
    }
    return result;
  }

  /// Lending stops with the submission itself, not with the keeper's next round.
  void note_holder_waits() const {
    if (claim_.holder == kNoHolder || !is_new() || job_.priority == 0) return;
    if (test_.min_nodes <= Guard::get().holdings(site_, false).of(claim_.holder).unmet)
      Guard::get().add_waiting(claim_.holder);
    wake_keeper();
  }

  [[nodiscard]] bool is_new() const {
    return std::time(nullptr) - job_.details->submit_time <= kSubmitLasts;
  }

  [[nodiscard]] int could_ever_run() const {
    const bool is_known =
        site_->policy->holders.by_user.empty() && site_->policy->holders.by_group.empty();
    if (!is_new() || job_.resv_name != nullptr ||
        (!is_known && !Runtime::get().directory().peek(job_.user_id)) ||
        candidates_.size() >= site_->guaranteed_nodes + test_.max_nodes) {
      return attempt(candidates_);
    }
    const auto most =
        static_cast<std::uint32_t>(attainable(site_->guarantees, claim_, candidates_).size());
    const NodeSet required = nodes_of(job_.details->req_node_bitmap);
    if (most < test_.min_nodes || attainable(site_->guarantees, claim_, required) != required)
      return SLURM_ERROR;
    JobTest capped = test_;
    capped.max_nodes = std::min(test_.max_nodes, most);
    capped.wanted_nodes = std::min(test_.wanted_nodes, most);
    return attempt(candidates_, capped);
  }

  [[nodiscard]] bool is_allowed(const Holdings& holdings) const {
    const NodeSet chosen = nodes_of(test_.nodes);
    return Guard::get().confined == &job_ ? holdings.is_within_guarantee(claim_, chosen)
                                          : holdings.permits(claim_, chosen);
  }

  /// Checks a start against the nodes' states of this very moment.
  int attempt_and_verify(const NodeSet& nodes) {
    const int result = attempt(nodes);
    if (result != SLURM_SUCCESS || !is_start() || is_allowed(Guard::get().holdings(site_, true)))
      return result;
    test_.discard();
    return SLURM_ERROR;
  }

  int within_the_rule() {
    Guard& guard = Guard::get();
    const Holdings* holdings = &guard.holdings(site_, false);
    NodeSet barred = holdings->barred(claim_);
    if (const NodeSet required = nodes_of(job_.details->req_node_bitmap);
        required.intersects(barred)) {
      barred = holdings->barred_around(claim_, required);
    }
    if (claim_.holder != kNoHolder) {
      const Holding& own = holdings->of(claim_.holder);
      preferences_.used_by_holder = own.used;
      preferences_.counts_for_holder = site_->guarantees[claim_.holder].pool;
      if (guard.confined == &job_) {
        candidates_ &= own.used | (holdings->idle() & site_->guarantees[claim_.holder].pool);
        barred = candidates_ - own.used - own.held;
      }
    }
    const int result = attempt_and_verify(candidates_ - barred);
    // Backfill plans around the holds as they are. A het job's parts are tested one by one, so each
    // would count on the same spare nodes.
    if (result == SLURM_SUCCESS || !is_start() || job_.het_job_id != 0) return result;

    // The job may need the very nodes that are held, while others could be held as well.
    holdings = &guard.holdings(site_, false);
    NodeSet swappable = candidates_ & barred & holdings->idle();
    if (swappable.empty()) return result;
    wake_keeper();
    if (!holdings->can_swap(claim_)) return result;
    candidates_ -= barred - swappable;
    preferences_.held_for_others = std::move(swappable);
    return attempt_and_verify(candidates_);
  }

  const JobTest& test_;
  job_record_t& job_;
  std::shared_ptr<const Site> site_;
  NodeSet offered_;
  NodeSet candidates_;
  std::optional<SpecNodes> placement_;
  JobPreferences preferences_;
  Claim claim_;
};

}  // namespace

bool needs_steering(const job_record_t& job) noexcept {
  const Runtime& runtime = Runtime::get();
  return job.details != nullptr && (runtime.has_guarantees || runtime.steers_jobs || spec_of(job));
}

int steer(const JobTest& test) { return Steering(test).run(); }

void note_start(job_record_t& job) {
  if (Runtime::get().has_guarantees) Guard::get().job_started(job);
  if (std::exchange(just_placed, nullptr) == &job && spec_of(job))
    announce_parts(job, *Runtime::get().site());
}

void note_end(job_record_t& job) {
  forget_parts(job);
  if (!Runtime::get().has_guarantees) return;
  Guard::get().job_ended(job);
  wake_keeper();
}

}  // namespace steward
