#include "slurm/select/het_launch.hpp"

#include "slurm/select/preemptions.hpp"

// clang-format off
#define operator operator_field  // NOLINT(readability-identifier-naming)
extern "C" {
#include <src/slurmctld/acct_policy.h>
#include <src/slurmctld/node_scheduler.h>
}
#undef operator
// clang-format on

namespace steward {
namespace {

using Mode = StartingAhead::Mode;
using Components = std::vector<std::pair<job_record_t*, const Start*>>;

/// Slurm's default. A node refuses a job for this long after it has revoked its credential.
constexpr UnixTime kCredentialLasts = 120;

struct Declined {
  UnixTime when;
  bool has_broken_off;  ///< Its start was under way. That is not tried again.
};

/// By the leader.
std::map<JobId, Declined>& declined() {
  static auto* const all = new std::map<JobId, Declined>;
  return *all;
}

/// A component without nodes would start in a mere rehearsal, and one in a reservation too. For
/// counted features, Slurm would ask for one part of it after another.
bool can_be_rehearsed(const job_record_t* part) {
  return can_pass_queue(*part) && part->resv_name == nullptr && part->details->min_nodes > 0 &&
         !has(view(part->details->features), '*') && !has(view(part->details->prefer), '*');
}

/// Nothing, unless each has leave to start.
Components components_with_leave(job_record_t& job, const Start& start) {
  Components all;
  for (job_record_t* part : components_of(job)) {
    const auto companion = std::ranges::find(start.companions, part->job_id, &Start::id);
    const Start* leave = part->job_id == start.id              ? &start
                         : companion != start.companions.end() ? &*companion
                                                               : nullptr;
    if (leave == nullptr || !may_be_started(*part) || !can_be_rehearsed(part)) return {};
    all.emplace_back(part, leave);
  }
  return all;
}

/// Slurm checks the limits of an account or a QOS for one component at a time.
bool are_within_limits_together(const Components& components) {
  if ((accounting_enforce & ACCOUNTING_ENFORCE_LIMITS) == 0) return true;
  std::vector<std::uint64_t> sum(g_tres_count);
  return std::ranges::all_of(components, [&](const auto& component) {
    job_record_t& job = *component.first;
    for (std::size_t i = 0; job.tres_req_cnt != nullptr && i < sum.size(); ++i)
      sum[i] += given(job.tres_req_cnt[i]);
    const Temporary reason(&job.state_reason, job.state_reason);
    return acct_policy_job_runnable_post_select(&job, sum.data(), false);
  });
}

/// Slurm offers no node that is in an epilog, and one component's victims may have run on the nodes
/// of the next. So each is to see only the epilogs that there were before.
class EarlierEpilogs {
 public:
  explicit EarlierEpilogs(const NodeSet& before)
      : seen_(bitmap_of(before)), real_(std::exchange(cg_node_bitmap, seen_.get())) {}
  EarlierEpilogs(const EarlierEpilogs&) = delete;
  EarlierEpilogs& operator=(const EarlierEpilogs&) = delete;
  ~EarlierEpilogs() {
    bit_or(real_, seen_.get());
    cg_node_bitmap = real_;
  }

 private:
  Bitmap seen_;
  bitstr_t* real_;
};

/// Puts a component back into the queue, before anything of it has been launched.
void take_back(job_record_t& job) {
  job.end_time = last_job_update = std::time(nullptr);
  job.details->begin_time = job.end_time + kCredentialLasts + 1;
#if STEWARD_SLURM_SINCE(23, 11)
  job_state_set(&job, JOB_PENDING | JOB_COMPLETING);
#else
  job.job_state = JOB_PENDING | JOB_COMPLETING;
#endif
  build_cg_bitmap(&job);
  job_completion_logger(&job, false);
  deallocate_nodes(&job, false, false, false);
#if STEWARD_SLURM_SINCE(23, 11)
  acct_policy_add_job_submit(&job, false);
#else
  acct_policy_add_job_submit(&job);
#endif
  if (nodes_of(job.node_bitmap_cg).empty()) batch_requeue_fini(&job);
}

}  // namespace

bool can_start_het_job(job_record_t& job) {
  // Backfill needs a few passes to preempt for one component after another.
  constexpr UnixTime kLeftAloneFor = 300;
  const Declined* last = lookup(declined(), job.het_job_id);
  return (last == nullptr ||
          (!last->has_broken_off && std::time(nullptr) > last->when + kLeftAloneFor)) &&
         std::ranges::all_of(components_of(job), can_be_rehearsed);
}

Launch start_het_job(job_record_t& job, const Start& start) {
  Forecast& forecast = Guard::get().forecast();
  const JobId leader = job.het_job_id;
  if (awaits_its_victims(forecast, job)) return Launch::kPreempting;
  std::erase_if(declined(),
                [](const auto& entry) { return find_job_record(entry.first) == nullptr; });
  if (const Declined* last = lookup(declined(), leader); last != nullptr && last->has_broken_off)
    return Launch::kFailed;
  const Temporary rehearsing(&Guard::get().is_rehearsing, true);
  const Components components = components_with_leave(job, start);
  // A small component could take the only fabric that has room for a large one.
  Components largest_first = components;
  std::ranges::stable_sort(largest_first, std::greater(), [](const auto& part) {
    return std::pair(part.first->details->min_nodes, part.first->details->min_cpus);
  });
  const auto rehearses = [](const auto& part) {
    return try_to_start(*part.first, *part.second, Mode::kRehearsal);
  };
  const auto goes_ahead = [](const auto& part) {
    const Start as_rehearsed{
        .id = part.first->job_id, .right = Start::Right::kVictims, .is_rehearsed = true};
    return try_to_start(*part.first, as_rehearsed, Mode::kStart);
  };
  const NodeSet epilogs = nodes_of(cg_node_bitmap);
  const auto preempts = [&](const auto& part) {
    const auto has_victims = [&](const PlannedJob& claim) {
      return claim.rank.id == part.first->job_id && !claim.victims.empty();
    };
    if (std::ranges::none_of(forecast.claims(), has_victims)) return true;
    const EarlierEpilogs earlier(epilogs);
    return goes_ahead(part);
  };
  if (!are_within_limits_together(components)) {
    declined()[leader] = {std::time(nullptr), false};
  } else if (!components.empty() && std::ranges::all_of(largest_first, rehearses)) {
    const bool must_preempt = awaits_its_victims(forecast, job);
    if (must_preempt ? std::ranges::all_of(components, preempts)
                     : std::ranges::all_of(components, goes_ahead))
      return must_preempt ? Launch::kPreempting : Launch::kStarted;
    declined()[leader] = {std::time(nullptr), true};
  }
  for (const auto& [part, leave] : components) {
    if (IS_JOB_RUNNING(part)) take_back(*part);
  }
  forecast.drop_claims([&](const PlannedJob& claim) { return claim.allocation.unit() == leader; });
  return Launch::kFailed;
}

}  // namespace steward
