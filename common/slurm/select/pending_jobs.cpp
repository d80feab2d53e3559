#include "slurm/select/pending_jobs.hpp"

#include "slurm/select/launch.hpp"

namespace steward {
namespace {

/// Equal for jobs that have the same shape and meet the same limits.
std::uint64_t kind_of(const job_record_t& job) {
  const JobDetails& details = *job.details;
  std::uint64_t print = 1;
  const auto mix = [&](std::uint64_t number) {
    print = std::rotl((print ^ number) * 0x9e3779b97f4a7c15U, 29);
  };
  for (const std::uint64_t number : std::initializer_list<std::uint64_t>{
           job.user_id, job.assoc_id, job.qos_id, job.time_limit, job.time_min, details.min_nodes,
           details.max_nodes, details.num_tasks, details.ntasks_per_node,
           details.orig_cpus_per_task, details.orig_pn_min_cpus, details.orig_pn_min_memory,
           details.whole_node, details.overcommit,
           job.bit_flags & (JOB_MEM_SET | JOB_CPUS_SET | JOB_NTASKS_SET)}) {
    mix(number);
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

class Gatherer {
 public:
  Gatherer(Guard& guard, const Policy& policy)
      : guard_(guard),
        policy_(policy),
        situation_(guard.situation()),
        jobs_{{situation_.ledger, situation_.scene.health, situation_.planned, situation_.now},
              {},
              std::vector<bool>(policy.guarantees.size())},
        has_room_(policy.guarantees.size()) {}

  PendingJobs run() {
    guard_.drop_plans_of_other_than_pending_jobs();
    const bool is_backfilling = slurmctld_diag_stats.bf_active != 0;
    for_each_in<job_record_t>(job_list, [&](job_record_t& job) {
      if (!IS_JOB_PENDING((&job)) || job.details == nullptr) return;
      guard_.follow_plan(job, is_backfilling);
      if (job.priority != 0 && job.resv_name == nullptr && job.part_ptr != nullptr &&
          job.details->begin_time <= situation_.now) {
        add(job);
      }
    });
    return std::move(jobs_);
  }

 private:
  struct Kind {
    std::size_t shape = 0;
    bool may_start = false;  ///< It counts for a guarantee that has room.
    std::optional<bool> is_within_limits;
  };

  Kind& kind_for(job_record_t& job) {
    const auto [entry, is_new] = kinds_.try_emplace(kind_of(job));
    Kind& kind = entry->second;
    if (!is_new) return kind;
    Claim claim = guard_.claim_of(job, now_);
    for (part_record_t* partition : partitions_of(job))
      claim.kinds &= borrower_kinds(policy_.holders, job, partition);
    kind.shape = jobs_.snapshot.shapes.size();
    const JobShape& shape =
        jobs_.snapshot.shapes.emplace_back(guard_.shapes().of(needs_of(job, std::move(claim))));
    for (const GuaranteeIndex index : shape.claim.guarantees) {
      if (!jobs_.has_queue[index])
        has_room_[index] = has_room(situation_.scene, *situation_.holds, index);
      jobs_.has_queue[index] = true;
      kind.may_start = kind.may_start || has_room_[index];
    }
    return kind;
  }

  /// A job's stored reason may be minutes old. So where a start depends on it, Slurm is asked anew.
  void add(job_record_t& job) {
    Kind& kind = kind_for(job);
    if (kind.may_start) {
      if (!is_ready(job)) return;
      if (!kind.is_within_limits) kind.is_within_limits = is_within_limits(job);
      if (!*kind.is_within_limits) return;
    } else if (!waits_for_nodes(job.state_reason)) {
      return;
    }
    const part_record_t* first =
        job.part_ptr_list == nullptr ? job.part_ptr : partitions_of(job).front();
    jobs_.snapshot.queue.push_back(
        {rank_of(job, first), kind.shape, startable_tasks(job), can_pass_queue(job)});
    jobs_.records.push_back(&job);
  }

  Guard& guard_;
  const Policy& policy_;
  Situation situation_;
  PendingJobs jobs_;
  std::vector<bool> has_room_;
  std::unordered_map<std::uint64_t, Kind> kinds_;
  Clock::time_point now_ = Clock::now();
};

}  // namespace

PendingJobs gather_pending_jobs(Guard& guard, const Policy& policy) {
  return Gatherer(guard, policy).run();
}

}  // namespace steward
