#include "slurm/client/history.hpp"

#include "slurm/client/database.hpp"
#include "slurm/client/privacy.hpp"

extern "C" {
#include <src/common/slurm_protocol_defs.h>
#include <src/common/slurmdb_defs.h>
}

namespace steward {
namespace {

/// The database scans much of its job table for each slice, so a slice is as large as about 250 MB
/// allow. Slurm's library needs 1.6 kB for a record, and since 24.11 a page more for its step list.
constexpr std::size_t kRecordsPerSlice = STEWARD_SLURM_SINCE(24, 11) ? 45'000 : 150'000;

Result<UnixTime> parse_bound(const char* option, const std::string& moment) {
  // Slurm's parser reads two characters past a digit.
  const std::string padded = std::string(trim(moment)) + std::string(2, '\0');
  const std::time_t time = ::parse_time(padded.c_str(), 1);
  if (time > 0) return time;
  return fail("{}: '{}' is not a time; write 2026-01-31, 2026-01-31T14:00 or now-30days", option,
              printable(moment));
}

bool keeps_jobs_private([[maybe_unused]] void* database) {
#if STEWARD_SLURM_SINCE(26, 5)
  // slurmdbd no longer tells its own setting, which sites keep equal to the controller's.
  return (slurm_conf.private_data & PRIVATE_DATA_JOBS) != 0;
#else
  const OwnedList settings(slurmdb_config_get(database));
  bool found = false;
  for_each_in<config_key_pair_t>(settings.get(), [&](const config_key_pair_t& pair) {
    if (view(pair.name) == "PrivateData") found = has(split_list(view(pair.value)), "jobs");
  });
  return found;
#endif
}

HistoryScope scope_of(void* database) {
#if STEWARD_SLURM_SINCE(24, 5)
  constexpr auto kStoresComments = CONF_FLAG_SJC;
#else
  constexpr auto kStoresComments = CTL_CONF_SJC;
#endif
  return {
      .has_gpus = has(split_list(lower(view(slurm_conf.accounting_storage_tres))), "gres/gpu"),
      .has_comments = (slurm_conf.conf_flags & kStoresComments) != 0,
      .has_licenses = STEWARD_SLURM_SINCE(23, 11),
      .has_output_paths = STEWARD_SLURM_SINCE(24, 5),
      .hides_others = keeps_jobs_private(database) && !caller_is_operator(),
  };
}

/// `tres` is such as `1=4,2=400,4=1`.
std::uint64_t count_in(char* tres, std::uint32_t id) {
  return id == 0 ? 0 : given(slurmdb_find_tres_count_in_string(tres, static_cast<int>(id)));
}

void read_request(const History& history, const slurmdb_job_rec_t& record, PastJob& job) {
  if (record.timelimit != 0) job.time_limit = given_time(record.timelimit);
  job.asked_nodes = count_in(record.tres_req_str, TRES_NODE);
  job.asked_cpus = record.req_cpus;
  job.asked_gpus = count_in(record.tres_req_str, history.gpu_tres);
  const bool is_per_cpu = (record.req_mem & MEM_PER_CPU) != 0;
  (is_per_cpu ? job.memory_per_cpu : job.memory_per_node) = given(record.req_mem) & ~MEM_PER_CPU;
  job.name = view(record.jobname);
  job.constraint = view(record.constraints);
  job.reservation = view(record.resv_name);
  job.work_dir = view(record.work_dir);
  job.wckey = view(record.wckey);
  if (job.wckey.starts_with('*')) job.wckey = {};  // The user's default.
  job.comment = view(record.derived_es);
  job.command_line = view(record.submit_line);
#if STEWARD_SLURM_SINCE(23, 11)
  job.licenses = view(record.licenses);
#endif
#if STEWARD_SLURM_SINCE(24, 5)
  job.output = view(record.std_out);
  job.error = view(record.std_err);
#endif
}

/// Empty for a job that never started.
TimeSpan whole_run(const slurmdb_job_rec_t& record, UnixTime now) {
  if (record.start == 0 || record.start == NO_VAL) return {};
  return {record.start, record.end != 0 ? record.end : now};
}

PastJob past_job(const History& history, const slurmdb_job_rec_t& record, const TimeSpan& period,
                 UnixTime now) {
  PastJob job;
  job.id = record.jobid;
  job.uid = record.uid;
  job.submitted = record.submit;
  job.account = view(record.account);
  job.partition = view(record.partition);
  if (const std::string* qos = lookup(history.qos_names, record.qosid)) job.qos = *qos;
  job.ran = whole_run(record, now).within(period);
  job.seconds = std::max<std::int64_t>(0, job.ran.seconds() - record.suspended);
  job.nodes = view(record.nodes);
  job.cpus = count_in(record.tres_alloc_str, TRES_CPU);
  job.gpus = count_in(record.tres_alloc_str, history.gpu_tres);
  job.memory = count_in(record.tres_alloc_str, TRES_MEM);
  read_request(history, record, job);
  return job;
}

Result<OwnedList> query(const History& history, const TimeSpan& period, std::uint32_t flags,
                        SlurmList ids = nullptr) {
  const OwnedList clusters(list_create(nullptr));
  list_append(clusters.get(), slurm_conf.cluster_name);
  slurmdb_job_cond_t condition{};
  condition.cluster_list = clusters.get();
  condition.db_flags = SLURMDB_JOB_FLAG_NOTSET;
  condition.flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_WHOLE_HETJOB | flags;
  condition.step_list = ids;
  condition.usage_start = period.start;
  condition.usage_end = period.end;
  OwnedList records(slurmdb_jobs_get(history.database.get(), &condition));
  if (!records)
    return fail("slurmdbd did not list the jobs {}: {}", describe(period), slurm_strerror(errno));
  return records;
}

/// A record tells how long its job was suspended, but not when. That matters only if the job
/// crosses an end of the period; slurmdbd then works it out, at the cost of a query for each.
Result<void> cut_suspensions(const History& history, const TimeSpan& period, UnixTime now,
                             const std::vector<slurmdb_job_rec_t*>& records) {
  std::unordered_map<std::uint64_t, slurmdb_job_rec_t*> crossing;
  const OwnedList ids(list_create(slurm_destroy_selected_step));
  for (slurmdb_job_rec_t* record : records) {
    const TimeSpan run = whole_run(*record, now);
    if (record->suspended == 0 || run.within(period) == run) continue;
    crossing[record->db_index] = record;
    list_append(ids.get(), slurm_parse_step_str(std::to_string(record->jobid).data()));
  }
  if (crossing.empty()) return {};
  return query(history, period, 0, ids.get()).map([&](const OwnedList& cut) {
    for_each_in<slurmdb_job_rec_t>(cut.get(), [&](const slurmdb_job_rec_t& record) {
      if (const auto* whole = lookup(crossing, record.db_index))
        (*whole)->suspended = record.suspended;
    });
  });
}

}  // namespace

Result<TimeSpan> parse_period(const std::string& start, const std::string& end) {
  const auto first = parse_bound("--start", start);
  if (!first) return failure_of(first);
  const auto last = parse_bound("--end", end.empty() ? "now" : end);
  if (!last) return failure_of(last);
  const TimeSpan period{*first, std::min<UnixTime>(*last, std::time(nullptr))};
  if (period.seconds() > 0) return period;
  return fail("the period is empty: it starts at {}, which is not before {}", format_moment(*first),
              period.end < *last || end.empty() ? "now" : "its end at " + format_moment(*last));
}

Result<History> open_history() {
  const auto database = open_database();
  if (!database) return failure_of(database);
  History history{*database, slurm_conf.cluster_name};
  slurmdb_tres_cond_t all_tres{};
  all_tres.count = NO_VAL;
  const OwnedList tres(slurmdb_tres_get(history.database.get(), &all_tres));
  if (!tres) return fail("slurmdbd does not answer: {}", slurm_strerror(errno));
  for_each_in<slurmdb_tres_rec_t>(tres.get(), [&](const slurmdb_tres_rec_t& kind) {
    if (view(kind.type) == "gres" && view(kind.name) == "gpu") history.gpu_tres = kind.id;
  });
  const OwnedList qos(slurmdb_qos_get(history.database.get(), nullptr));
  for_each_in<slurmdb_qos_rec_t>(
      qos.get(), [&](const slurmdb_qos_rec_t& one) { history.qos_names[one.id] = view(one.name); });
  history.scope = scope_of(history.database.get());
  return history;
}

Result<void> read_history(const History& history, const TimeSpan& period, const JobVisitor& visit,
                          const Progress& progress) {
  std::size_t total = 0;
  for (Slicer slicer(period, kRecordsPerSlice); !slicer.is_done();) {
    progress(slicer.fraction_done(), total);
    const auto records = query(history, slicer.slice(), JOBCOND_FLAG_NO_TRUNC);
    if (!records) return failure_of(records);
    const UnixTime now = std::time(nullptr);
    std::vector<slurmdb_job_rec_t*> fresh;
    for_each_in<slurmdb_job_rec_t>(records->get(), [&](slurmdb_job_rec_t& record) {
      if (slicer.is_fresh(record.eligible)) fresh.push_back(&record);
    });
    if (auto cut = cut_suspensions(history, period, now, fresh); !cut) return cut;
    for (const slurmdb_job_rec_t* record : fresh) visit(past_job(history, *record, period, now));
    total += fresh.size();
    slicer.advance(fresh.size(), list_count(records->get()) - fresh.size());
  }
  return {};
}

}  // namespace steward
