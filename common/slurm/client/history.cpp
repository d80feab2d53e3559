#include "slurm/client/history.hpp"

#include "directory/entry.hpp"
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

/// slurmdbd.conf, as slurmdbd has it. From 26.05, its PrivateData is in fact slurm.conf's.
ByName<std::string> settings_of_database(void* database) {
#if STEWARD_SLURM_SINCE(26, 5)
  slurmdbd_conf_t* conf = nullptr;
  if (slurmdb_config_get(database, &conf) != SLURM_SUCCESS) return {};
  const OwnedList pairs(slurmdb_config_get_keypairs(conf));
  slurmdbd_free_conf(conf);
#else
  const OwnedList pairs(slurmdb_config_get(database));
#endif
  ByName<std::string> settings;
  for_each_in<config_key_pair_t>(pairs.get(), [&](const config_key_pair_t& pair) {
    settings.emplace(view(pair.name), view(pair.value));
  });
  return settings;
}

HistoryScope scope_of(void* database) {
#if STEWARD_SLURM_SINCE(24, 5)
  constexpr auto kStoresComments = CONF_FLAG_SJC;
#else
  constexpr auto kStoresComments = CTL_CONF_SJC;
#endif
  ByName<std::string> settings = settings_of_database(database);
  const auto hides = [&](const char* kind) {
    return has(split_list(settings["PrivateData"]), kind) && !caller_is_operator();
  };
  const int longest_query = time_str2secs(settings["MaxQueryTimeRange"].c_str());
  return {
      .has_gpus = has(split_list(lower(view(slurm_conf.accounting_storage_tres))), "gres/gpu"),
      .has_comments = (slurm_conf.conf_flags & kStoresComments) != 0,
      .has_licenses = STEWARD_SLURM_SINCE(23, 11),
      .has_output_paths = STEWARD_SLURM_SINCE(24, 5),
      .hides_others = hides("jobs"),
      .hides_accounts = hides("users") || hides("accounts"),
      .keeps_jobs_from = purge_horizon(settings["PurgeJobAfter"], std::time(nullptr)),
      .keeps_events_from = purge_horizon(settings["PurgeEventAfter"], std::time(nullptr)),
      .longest_query = longest_query > 0 && !caller_is_operator() ? longest_query : kNever,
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

/// The reasons of a job that only waits for busy nodes, or that was not eligible yet.
bool is_about_nodes_or_time(std::uint32_t reason) {
  return has(std::initializer_list<std::uint32_t>{WAIT_NO_REASON, WAIT_PRIORITY, WAIT_RESOURCES,
                                                  WAIT_DEPENDENCY, WAIT_TIME, WAIT_HELD,
                                                  WAIT_HELD_USER, WAIT_PROLOG, WAIT_CLEANING},
             reason);
}

PastJob::End end_of(const slurmdb_job_rec_t& record) {
  using End = PastJob::End;
  const std::uint32_t base = record.state & JOB_STATE_BASE;
  if (record.end == 0) return End::kNone;
  if ((record.state & JOB_RESIZING) != 0) return End::kResized;
  if (base == JOB_PREEMPTED) return End::kPreempted;
  return (record.state & JOB_REQUEUE) != 0 || base == JOB_NODE_FAIL ? End::kRequeued : End::kDone;
}

std::string_view name_of_group(gid_t gid) {
  static std::unordered_map<gid_t, std::string> names;
  const auto [name, is_new] = names.try_emplace(gid);
  if (is_new) {
    const DirectoryEntry<group> entry(getgrgid_r, gid);
    if (entry.found() != nullptr) name->second = entry.found()->gr_name;
  }
  return name->second;
}

void read_course(const slurmdb_job_rec_t& record, UnixTime now, PastJob& job) {
  job.array_id = record.array_job_id;
  if (record.array_job_id != 0 && record.array_task_id != NO_VAL) job.task = record.array_task_id;
  job.het_id = given(record.het_job_id);
  job.het_offset = job.het_id != 0 ? record.het_job_offset : 0;
  job.whole_run = whole_run(record, now);
  // A job that is cancelled in the queue gets that time as its start.
  job.has_started = job.whole_run.start != 0 && !view(record.tres_alloc_str).empty();
  job.waited = {record.eligible, job.has_started   ? record.start
                                 : record.end != 0 ? record.end
                                                   : now};
  job.waited.start = std::min(job.waited.start, job.waited.end);
  job.was_held_by_limit =
      !is_about_nodes_or_time(record.state_reason_prev) || record.array_max_tasks != 0;
  job.end = end_of(record);
  job.suspended = record.suspended;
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
  job.user_name = view(record.user);
  job.group = name_of_group(record.gid);
  read_course(record, now, job);
  job.ran = job.whole_run.within(period);
  job.seconds = std::max<std::int64_t>(0, job.ran.seconds() - record.suspended);
  job.nodes = view(record.nodes);
  job.cpus = count_in(record.tres_alloc_str, TRES_CPU);
  job.gpus = count_in(record.tres_alloc_str, history.gpu_tres);
  job.memory = count_in(record.tres_alloc_str, TRES_MEM);
  job.billing = count_in(record.tres_alloc_str, TRES_BILLING);
  job.got_tres = view(record.tres_alloc_str);
  job.asked_tres = view(record.tres_req_str);
  if (job.gpus != 0) job.gpu_types = gpu_types_in(history.size_in(job.got_tres));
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

std::vector<std::pair<std::string_view, std::uint64_t>> History::amounts_in(
    std::string_view tres) const {
  std::vector<std::pair<std::string_view, std::uint64_t>> amounts;
  for (const std::string_view item : split(tres, ',')) {
    const std::size_t equals = item.find('=');
    const std::string* name = lookup(tres_names, parse_whole(item.substr(0, equals)).value_or(0));
    const std::optional<std::uint64_t> count = parse_whole(item.substr(equals + 1));
    if (name != nullptr && count) amounts.emplace_back(*name, *count);
  }
  return amounts;
}

Tres History::size_in(std::string_view tres) const {
  Tres size;
  for (const auto& [name, count] : amounts_in(tres)) {
    if (name == "cpu" || name == "mem") size[name == "cpu" ? kCpu : kMem] = count;
    if (name == "gres/gpu" || name.starts_with("gres/gpu:")) size[Resource(name.substr(5))] = count;
  }
  return size;
}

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
    history.tres_names[kind.id] = view(kind.name).empty()
                                      ? std::string(view(kind.type))
                                      : text("{}/{}", view(kind.type), view(kind.name));
  });
  slurmdb_qos_cond_t deleted_too{};
#if STEWARD_SLURM_SINCE(24, 11)
  deleted_too.flags = QOS_COND_FLAG_WITH_DELETED;
#else
  deleted_too.with_deleted = 1;
#endif
  const OwnedList qos(slurmdb_qos_get(history.database.get(), &deleted_too));
  for_each_in<slurmdb_qos_rec_t>(qos.get(), [&](const slurmdb_qos_rec_t& one) {
    history.qos_names[one.id] = view(one.name);
    history.usage_factors.emplace(view(one.name), one.usage_factor);
  });
  history.scope = scope_of(history.database.get());
  return history;
}

Result<void> read_history(const History& history, const TimeSpan& period, const JobVisitor& visit,
                          const Progress& progress) {
  std::size_t total = 0;
  for (Slicer slicer(period, kRecordsPerSlice, history.scope.longest_query);
       !slicer.is_done() && progress(slicer.slice().start, total);) {
    const auto records = query(history, slicer.slice(), JOBCOND_FLAG_NO_TRUNC);
    if (!records) return failure_of(records);
    const UnixTime now = std::time(nullptr);
    std::vector<slurmdb_job_rec_t*> fresh;
    for_each_in<slurmdb_job_rec_t>(records->get(), [&](slurmdb_job_rec_t& record) {
      if (slicer.is_fresh(record.eligible)) fresh.push_back(&record);
    });
    std::ranges::stable_sort(fresh, {}, &slurmdb_job_rec_t::submit);
    if (auto cut = cut_suspensions(history, period, now, fresh); !cut) return cut;
    for (const slurmdb_job_rec_t* record : fresh) visit(past_job(history, *record, period, now));
    total += fresh.size();
    slicer.advance(fresh.size(), list_count(records->get()) - fresh.size());
  }
  return {};
}

}  // namespace steward
