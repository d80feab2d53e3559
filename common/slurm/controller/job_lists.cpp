#include "slurm/controller/job_lists.hpp"

#include <unordered_set>

#include "slurm/controller/route_notes.hpp"

// clang-format off
#define operator operator_field  // NOLINT(readability-identifier-naming)
extern "C" {
#include <src/slurmctld/acct_policy.h>
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/interfaces/accounting_storage.h>
#else
#include <src/common/slurm_accounting_storage.h>
#endif
}
#undef operator
// clang-format on

namespace steward {
namespace {

/// They are in the order of the list. The priority plugin makes them anew.
void forget_priorities(job_record_t& job) {
#if STEWARD_SLURM_SINCE(25, 5)
  if (job.prio_mult != nullptr) xfree(job.prio_mult->priority_array);
#elif STEWARD_SLURM_SINCE(24, 5)
  if (job.part_prio != nullptr) xfree(job.part_prio->priority_array);
#else
  xfree(job.priority_array);
#endif
}

void set_list(job_record_t& job, const std::vector<part_record_t*>& partitions) {
  Names names;
  for (const part_record_t* partition : partitions) names.emplace_back(partition->name);
  assign(job.partition, join(names));
  job.part_ptr = partitions.front();
  FREE_NULL_LIST(job.part_ptr_list);
  if (partitions.size() > 1) {
    job.part_ptr_list = list_create(nullptr);
    for (part_record_t* partition : partitions) list_append(job.part_ptr_list, partition);
  }
  forget_priorities(job);
  last_job_update = std::time(nullptr);
}

/// A pending job counts against the submit limits of its association and of all its partitions'
/// QOSs.
template <typename Change>
void recount(job_record_t& job, Change change) {
#if STEWARD_SLURM_SINCE(23, 11)
  acct_policy_remove_job_submit(&job, false);
  change();
  acct_policy_add_job_submit(&job, false);
#else
  acct_policy_remove_job_submit(&job);
  change();
  acct_policy_add_job_submit(&job);
#endif
}

/// Null if there is none, as without accounting.
slurmdb_assoc_rec_t* association_in(const job_record_t& job, const part_record_t& partition) {
  slurmdb_assoc_rec_t query{};
  query.uid = job.user_id;
  query.acct = job.account;
  query.partition = partition.name;
  slurmdb_assoc_rec_t* found = nullptr;
  assoc_mgr_fill_in_assoc(acct_db_conn, &query, 0, &found, false);
  return found;
}

void tell_database(job_record_t& job) {
#if STEWARD_SLURM_SINCE(24, 11)
  jobacct_storage_g_job_start(acct_db_conn, &job);
#else
  jobacct_storage_job_start_direct(acct_db_conn, &job);
#endif
}

/// A pending job that has lost every partition waits where a job that names none would. The
/// schedulers test that partition's gates, but not whether the job's association is for another.
Names last_resort(job_record_t& job) {
  const auto* partition = default_part_loc != nullptr
                              ? default_part_loc
                              : static_cast<const part_record_t*>(list_peek(part_list));
  if (partition == nullptr) return {};
  if (partition != default_part_loc ||
      (job.assoc_ptr != nullptr && job.assoc_ptr->partition != nullptr)) {
    job.priority = 0;
    job.state_reason = WAIT_HELD;
    xfree(job.state_desc);
    log_error(
        text("JobId={} has lost all its partitions, and is held in {}, which may not be meant "
             "for it; release it once it has a partition that is",
             job.job_id, partition->name));
  }
  return {partition->name};
}

}  // namespace

// Slurm has released the other partitions' counts by now, so none changes here.
void cut_list(job_record_t& job) { set_list(job, {job.part_ptr}); }

bool change_list(job_record_t& job, const Names& list) {
  std::vector<part_record_t*> partitions;
  for (std::string name : list) partitions.push_back(find_part_record(name.data()));
  if (partitions.empty() || has(partitions, nullptr)) return false;
  std::ranges::stable_sort(partitions, std::greater(), &part_record_t::priority_tier);
  slurmdb_assoc_rec_t* association =
      job.assoc_ptr == nullptr ? nullptr : association_in(job, *partitions.front());
  if (association == nullptr && job.assoc_ptr != nullptr &&
      (accounting_enforce & ACCOUNTING_ENFORCE_ASSOCS) != 0)
    return false;
  const std::time_t accrues_since = job.details->accrue_time;
  recount(job, [&] {
    acct_policy_remove_accrue_time(&job, false);
    set_list(job, partitions);
    if (association == nullptr) return;
    job.assoc_ptr = association;
    job.assoc_id = association->id;
  });
  if (accrues_since != 0 && job.details->accrue_time == 0) acct_policy_add_accrue_time(&job, false);
  if (accrues_since != 0 && job.details->accrue_time != 0) job.details->accrue_time = accrues_since;
  if (job.priority != 0 && view(slurm_conf.priority_type) != "priority/basic") set_job_prio(&job);
  tell_database(job);
  return true;
}

void release_if_it_lacked_nodes(job_record_t& job) {
  if (!IS_JOB_PENDING((&job)) || job.priority != 0 || job.state_reason != FAIL_BAD_CONSTRAINTS)
    return;
  job.state_reason = WAIT_NO_REASON;
  set_job_prio(&job);
  last_job_update = std::time(nullptr);
  queue_job_scheduler();
}

void forget_vanished_partitions() {
  std::unordered_set<std::string_view> known;
  for_each_in<part_record_t>(
      part_list, [&](const part_record_t& partition) { known.insert(view(partition.name)); });
  const auto has_vanished = [&](const std::string& name) { return !known.contains(name); };
  for_each_in<job_record_t>(job_list, [&](job_record_t& job) {
    const bool has_note = stamp_of(job).has_value();
    if (!has_note && !is_marked(job)) return;
    Names list = split_list(view(job.partition));
    // The first entry of a job that has started is the partition that it got.
    if (list.empty() || (!IS_JOB_PENDING((&job)) && has_vanished(list.front()))) return;
    if (std::erase_if(list, has_vanished) == 0) return;
    const bool is_left_with_none = list.empty();
    if (is_left_with_none) list = last_resort(job);
    if (list.empty()) return;
    log_info(text("JobId={} goes on in {}, since a partition of its list {} is gone", job.job_id,
                  join(list), printable(view(job.partition))));
    assign(job.partition, join(list));
    forget_priorities(job);
    if (!has_note && !is_left_with_none) return;
    RouteNote note = read_route_note(job);
    std::erase_if(note.route.given, has_vanished);
    note.stamp.clear();
    write_route_note(job.spank_job_env, job.spank_job_env_size, note);
  });
}

}  // namespace steward
