#include "slurm/select/jobs.hpp"

#include <algorithm>

#include "guarantee/plan.hpp"
#include "placement/ordering.hpp"
#include "site/dated_nodes.hpp"
#include "site/only_for.hpp"
#include "slurm/controller/live_records.hpp"
#include "slurm/select/audit.hpp"
#include "slurm/select/guarantee_scheduler.hpp"
#include "slurm/select/guarded_choice.hpp"
#include "slurm/select/ranking.hpp"
#include "slurm/select/spec_jobs.hpp"

namespace steward {
namespace {

/// Slurm asks alike at submit and later. A job that is queued already must wait, not fail for good,
/// when a new guarantee leaves it too little.
constexpr UnixTime kSubmitLasts = 2;
/// The last job that was found to be possible, and when. Job write lock.
std::pair<JobId, UnixTime> last_accepted;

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
    if (result != SLURM_SUCCESS || !is_start()) return result;
    just_placed = &job_;
    const bool is_audited = site_->trial || (site_->policy->audit && !site_->guarantees.empty());
    if (is_audited && test_.max_nodes != 0 && !is_in_reservation())
      audit_start(site_, job_, nodes_of(test_.nodes));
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
    if (asks_if_it_could_have_what_it_prefers()) return attempt(candidates_);
    if (!site_->policy->audit) {
      if (is_start() && would_borrow_after_preempting()) return SLURM_ERROR;
      keep_off_restricted_flavors();
      if (!is_test_only()) keep_off_arrivals();
      if (is_start()) prefer_own_nodes();
    }
    if (site_->guarantees.empty() || site_->policy->audit || test_.max_nodes == 0 ||
        is_in_reservation())
      return attempt(candidates_);
    Guard& guard = Guard::get();
    if (!guard.is_valid()) {
      wake_guarantee_scheduler(Urgency::kUrgent);
      return is_test_only() ? attempt(candidates_) : SLURM_ERROR;
    }
    if (is_test_only() && has_claim_that_will_do()) return SLURM_SUCCESS;
    if (is_test_only() && !is_new()) return attempt(candidates_);
    guard.tests(job_.job_id);
    guard.refresh(site_, false);
    const JobShape shape = shape_of_test();
    note_holder_waits(shape);
    const Attempt ask = [&](const JobTest& test, const NodeSet& nodes, const NodeSet& avoided) {
      preferences_.held_for_others = avoided;
      return attempt(nodes, test);
    };
    if (is_test_only()) {
      const int result = is_surely_possible()
                             ? attempt(candidates_)
                             : could_ever_start(test_, *site_, shape, candidates_, ask);
      if (result == SLURM_SUCCESS && !is_accepted())
        last_accepted = {job_.job_id, std::time(nullptr)};
      return result;
    }
    if (is_start()) pack(shape.claim);
    const int result = choose_within_the_rule(test_, site_, shape, candidates_, ask);
    if (result != SLURM_SUCCESS) wake_guarantee_scheduler();
    if ((job_.bit_flags & BACKFILL_TEST) != 0) guard.backfill_tests(job_);
    return result;
  }

  [[nodiscard]] bool is_test_only() const { return test_.mode == SELECT_MODE_TEST_ONLY; }
  /// Slurm refuses or holds a job for good if it could never have what it only prefers.
  [[nodiscard]] bool asks_if_it_could_have_what_it_prefers() const {
    return is_test_only() && job_.details->prefer != nullptr &&
           job_.details->features_use == job_.details->prefer;
  }
  /// Slurm holds a job for good if this test fails. Among all nodes it can fail while a victim is
  /// in its epilog, because that turns topology/tree to a switch with too few GPUs.
  [[nodiscard]] bool has_claim_that_will_do() const {
    return std::ranges::any_of(Guard::get().forecast().claims(), [&](const PlannedJob& claim) {
      return claim.rank.id == job_.job_id &&
             attempt(candidates_ & nodes_of(claim.allocation)) == SLURM_SUCCESS;
    });
  }
  /// A reservation outranks a guarantee.
  [[nodiscard]] bool is_in_reservation() const {
    return job_.resv_ptr != nullptr && nodes_of(job_.resv_ptr->node_bitmap).includes(candidates_);
  }

  /// Slurm has applied the job's features and exclusions to the candidates already.
  [[nodiscard]] JobShape shape_of_test() const {
    Guard& guard = Guard::get();
    JobNeeds needs = needs_of(job_, guard.claim_of(job_));
    needs.partitions = job_.part_ptr == nullptr ? "" : view(job_.part_ptr->name);
    needs.resources.exclusive = takes_whole_nodes(job_);
    needs.resources.min_nodes = test_.min_nodes;
    // For counted features, Slurm asks for one part of the job after another.
    if (view(job_.details->features_use).find('*') != std::string_view::npos)
      needs.resources = {.min_nodes = test_.min_nodes, .exclusive = needs.resources.exclusive};
    needs.features = needs.excluded = "";
    return guard.shapes().of(needs);
  }

  [[nodiscard]] const Partition* tried_partition() const {
    return job_.part_ptr == nullptr ? nullptr
                                    : site_->cluster->find_partition(view(job_.part_ptr->name));
  }

  /// Only what bears on whose member it is.
  [[nodiscard]] Job as_member(const Directory::Found& user) const {
    Job job{.user = user.get(), .uid = job_.user_id};
    job.account = view(job_.account);
    job.qos = job_.qos_ptr == nullptr ? "" : view(job_.qos_ptr->name);
    job.parent_accounts = parent_accounts(job_);
    return job;
  }

  /// While a job's victims clear its own nodes, Slurm tries the rest of its list. It must not end
  /// up preemptible itself there. Slurm renews that time for as long as a victim runs.
  [[nodiscard]] bool would_borrow_after_preempting() const {
    constexpr UnixTime kSchedulerComesIn = 60;
    const UnixTime preempted = job_.details->preempt_start_time;
    if (preempted == 0 || job_.part_ptr == nullptr || job_.part_ptr_list == nullptr) return false;
    const ManagedPartition* lane = site_->managed_named(view(job_.part_ptr->name));
    return lane != nullptr && lane->job_class != nullptr && lane->job_class->is_automatic &&
           std::time(nullptr) < preempted +
                                    2 * (UnixTime{slurm_conf.kill_wait} + slurm_conf.msg_timeout) +
                                    kSchedulerComesIn;
  }

  void keep_off_arrivals() {
    const Partition* partition = site_->arrivals.empty() ? nullptr : tried_partition();
    if (partition == nullptr) return;
    const Directory::Found user = Runtime::get().directory().peek(job_.user_id);
    NodeSet barred;
    for (const Arrival* arrival : arrivals_in_the_way(*site_, as_member(user), *partition,
                                                      longest_run(job_), std::time(nullptr)))
      barred |= arrival->nodes;
    if (job_.resv_ptr != nullptr) barred -= nodes_of(job_.resv_ptr->node_bitmap);
    candidates_ -= barred;
  }

  void keep_off_restricted_flavors() {
    if (!site_->restricted.intersects(candidates_)) return;
    const Partition* partition = tried_partition();
    if (partition == nullptr) return;
    const ResourceRequest asked = resources_of(job_);
    NodeSet barred =
        off_limits(*site_, Demand(asked, nodes_of(job_.details->req_node_bitmap).size(), *partition,
                                  site_->cluster->settings()));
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
    preferences_.memberships = site_->memberships(as_member(user));
  }

  [[nodiscard]] int attempt(const NodeSet& nodes) const { return attempt(nodes, test_); }

  [[nodiscard]] int attempt(const NodeSet& nodes, const JobTest& test) const {
    const Ranking ranking(is_start() ? job_order(*site_, preferences_) : NodeOrder(), nodes);
    return placement_ ? run_with_spec(test, *placement_, nodes) : test.run_on(nodes);
  }

  /// A holder fills its own nodes first, and takes those that count for it.
  void pack(const Claim& claim) {
    for (const GuaranteeIndex index : claim.guarantees) {
      for (const NodeIndex node : Guard::get().holds().of(index).used_nodes)
        preferences_.used_by_holder.insert(node);
      preferences_.counts_for_holder |= site_->guarantees[index].pool;
    }
  }

  /// Lending stops with the submission itself, not with the guarantee scheduler's next round.
  void note_holder_waits(const JobShape& shape) const {
    if (!is_test_only() || job_.priority == 0) return;
    for (const GuaranteeIndex index : shape.claim.guarantees) {
      const Holds& holds = Guard::get().holds();
      if (!has_room(Guard::get().forecast().scene(), holds, index)) continue;
      const Guarantee& guarantee = site_->guarantees[index];
      if (guarantee.lending.is_offered() &&
          holds.of(index).unmet.covers(shape.total.in_kinds_of(guarantee.amount))) {
        Guard::get().add_waiting(index);
      }
      wake_guarantee_scheduler(Urgency::kUrgent);
    }
  }

  [[nodiscard]] bool is_new() const {
    return std::time(nullptr) - job_.details->submit_time <= kSubmitLasts;
  }

  [[nodiscard]] bool is_accepted() const {
    return job_.job_id <= last_accepted.first &&
           std::time(nullptr) - last_accepted.second <= kSubmitLasts;
  }

  /// Also if it is not yet known who the user is.
  [[nodiscard]] bool is_surely_possible() const {
    return is_accepted() || job_.resv_name != nullptr ||
           (site_->holders->needs_user() && !Runtime::get().directory().peek(job_.user_id)) ||
           (job_.details->req_node_bitmap == nullptr &&
            candidates_.size() >= site_->guarantees.most_nodes() + test_.max_nodes);
  }

  const JobTest& test_;
  job_record_t& job_;
  std::shared_ptr<const Site> site_;
  NodeSet offered_;
  NodeSet candidates_;
  std::optional<SpecNodes> placement_;
  JobPreferences preferences_;
};

}  // namespace

bool needs_steering(const job_record_t& job) noexcept {
  const Runtime& runtime = Runtime::get();
  return job.details != nullptr && (runtime.has_guarantees || runtime.steers_jobs || spec_of(job));
}

int choose_nodes(const JobTest& test) { return Steering(test).run(); }

void note_start(job_record_t& job) {
  if (Runtime::get().has_guarantees) Guard::get().job_started(job);
  if (std::exchange(just_placed, nullptr) == &job && spec_of(job))
    announce_parts(job, *Runtime::get().site());
}

void note_end(job_record_t& job) {
  forget_parts(job);
  if (!Runtime::get().has_guarantees) return;
  wake_guarantee_scheduler(Guard::get().job_ended(job) ? Urgency::kUrgent : Urgency::kNormal);
}

}  // namespace steward
