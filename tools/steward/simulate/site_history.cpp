#include "simulate/site_history.hpp"

#include <unistd.h>

#include "policy/loader.hpp"
#include "report/policy_history.hpp"
#include "simulate/inputs.hpp"
#include "simulate/past_events.hpp"
#include "slurm/configured.hpp"
#include "slurm/policy_file.hpp"

namespace steward {
namespace {

/// No cell has it.
constexpr char kDelimiter = '\x1f';

std::string user_of(const PastJob& job) {
  const Identity& user = *cached_user(job.uid);
  if (!user.groups.empty()) return user.name;
  return job.user_name.empty() ? std::to_string(job.uid) : std::string(job.user_name);
}

std::string tres_cell(const History& history, std::string_view tres) {
  Names items;
  for (const auto& [name, count] : history.amounts_in(tres))
    items.push_back(text("{}={}", name, count));
  return join(items);
}

/// As sacct would print it, so that both kinds of input make the same request.
TableRow row_of(const History& history, const PastJob& job) {
  TableRow row{{"jobid", job.task          ? text("{}_{}", job.array_id, *job.task)
                         : job.het_id != 0 ? text("{}+{}", job.het_id, job.het_offset)
                                           : std::to_string(job.id)},
               {"user", user_of(job)},
               {"submit", std::to_string(job.submitted)},
               {"eligible", std::to_string(job.waited.start)},
               {"elapsedraw",
                std::to_string(std::max<std::int64_t>(job.whole_run.seconds() - job.suspended, 0))},
               {"timelimit", job.time_limit ? format_time(*job.time_limit) : "Partition_Limit"},
               {"alloctres", tres_cell(history, job.got_tres)},
               {"reqtres", tres_cell(history, job.asked_tres)}};
  for (const auto& [column, value] : {std::pair("account", job.account),
                                      {"partition", job.partition},
                                      {"qos", job.qos},
                                      {"jobname", job.name},
                                      {"constraints", job.constraint},
                                      {"reservation", job.reservation},
                                      {"comment", job.comment},
                                      {"workdir", job.work_dir},
                                      {"licenses", job.licenses},
                                      {"submitline", job.command_line}}) {
    std::string& cell = row[column] = value.substr(0, 4096);
    std::ranges::replace_if(
        cell, [](unsigned char c) { return c < ' ' || c == '"'; }, ' ');
  }
  return row;
}

/// Turns records into submissions. The simulated controller preempts and requeues by itself, so a
/// job has the request of its first record and the length and limit of its last.
class JobReader {
 public:
  JobReader(const History& database, PastEvents& events, SiteHistory& history, std::ostream& rows)
      : database_(database), events_(events), history_(history), rows_(rows) {}

  void add(const PastJob& past) {
    const TimeSpan& run = past.whole_run;
    const UnixTime start = history_.period.start;
    if (!past.has_started)
      return held_.contains(past.id) ? void() : never_ran_.add(std::to_string(past.id));
    if (run.start < start && run.end <= start) return;
    TableRow row = row_of(database_, past);
    if (run.start < start) row["reservation"].clear();
    if (!row["reservation"].empty())
      row["reservation"] = events_.admit(past.reservation, run.start, row["user"]);
    std::optional<TracedJob> job = traced_job_of(row).value_or(std::nullopt);
    if (!job || !job->has_run) return unreadable_.add(row["jobid"]);
    last_end_ = std::max(
        {last_end_, run.end,
         run.start + 60 * std::min(past.time_limit.value_or(Minutes(0)), kFarthest).count()});
    if (past.end == PastJob::End::kNone) unfinished_.add(job->id);
    add_actual(past, *job);
    if (run.start < start)
      return history_.running.push_back({std::move(*job), std::string(past.nodes), run});
    Held held{std::move(row), job->elapsed.count()};
    if (auto earlier = held_.extract(past.id)) {
      Held& first = earlier.mapped();
      first.row["timelimit"] = held.row["timelimit"];
      held = {std::move(first.row), held.seconds + (first.goes_on ? first.seconds : 0)};
    }
    held.goes_on = past.end == PastJob::End::kResized;
    past.may_run_again() ? void(held_.emplace(past.id, std::move(held))) : write(std::move(held));
  }

  /// Gives the time after which nothing bears on these jobs.
  UnixTime finish(Names& notes) {
    for (auto& [id, held] : held_) {
      unfinished_.add(held.row["jobid"]);
      write(std::move(held));
    }
    for (const auto& [sample, words] :
         {std::pair(&never_ran_, "Left out, since they never ran and so have no length"),
          {&unreadable_, "Left out, since their records have no size"},
          {&unfinished_,
           "Only as long as they have run, since they were stopped or have not ended"}}) {
      if (sample->count() > 0) notes.push_back(text("{}: {}.", words, sample->describe()));
    }
    return last_end_;
  }

 private:
  static constexpr Minutes kFarthest = std::chrono::days(60);
  struct Held {
    TableRow row;
    std::int64_t seconds = 0;
    bool goes_on = false;  ///< The next record continues this run.
  };

  void add_actual(const PastJob& past, const TracedJob& job) {
    using End = PastJob::End;
    const bool is_new = past.whole_run.start >= history_.period.start;
    const bool is_leader = is_new && past.het_offset == 0;
    history_.runs.push_back({{"", history_.submitters.index_of(job.request), 1,
                              job.request.eligible, shape_of(job.request.size)},
                             past.whole_run,
                             job.elapsed.count(),
                             past.cpus,
                             past.gpus,
                             is_leader && !held_.contains(past.id),
                             is_new && (past.end == End::kPreempted || past.end == End::kRequeued),
                             is_leader && past.end == End::kPreempted});
  }

  void write(Held held) {
    held.row["elapsedraw"] = std::to_string(held.seconds);
    for (const bool is_header : {true, false}) {
      if (is_header && std::exchange(has_header_, true)) continue;
      for (const auto& [column, cell] : held.row)
        rows_ << (is_header ? column : cell) << kDelimiter;
      rows_ << '\n';
    }
  }

  const History& database_;
  PastEvents& events_;
  SiteHistory& history_;
  std::ostream& rows_;
  bool has_header_ = false;
  std::map<std::uint32_t, Held> held_;  ///< The jobs that may have another record.
  UnixTime last_end_ = 0;
  JobSample never_ran_;
  JobSample unreadable_;
  JobSample unfinished_;
};

Result<void> read_usage(const History& database, SiteHistory& history, Names& notes) {
  const FairShare fair_share = configured_fair_share();
  const TimeSpan before = fair_share.remembered_at(history.period.start);
  std::map<std::array<std::string, 3>, double> usage;
  Result<void> read = read_past_jobs(database, before, [&](const PastJob& job) {
    if (job.seconds <= 0) return;
    const double* factor = lookup(database.usage_factors, job.qos);
    const bool is_billed = job.got_tres.find(",5=") != std::string_view::npos;
    usage[{user_of(job), lower(job.account), std::string(job.partition)}] +=
        static_cast<double>(is_billed ? job.billing : job.cpus) *
        (factor != nullptr ? *factor : 1) * fair_share.decayed(job.ran, before.end) *
        static_cast<double>(job.seconds) / static_cast<double>(job.ran.seconds());
  });
  for (const auto& [who, amount] : usage)
    history.usage.push_back(
        {{"user", who[0]}, {"account", who[1]}, {"partition", who[2]}, {"usage", amount}});
  if (database.scope.keeps_jobs_from > before.start)
    notes.push_back(text("Fair share lacks the jobs from before {}, which slurmdbd purges.",
                         format_moment(database.scope.keeps_jobs_from)));
  return read;
}

bool has_fair_share(const simulator::SiteConf& conf) {
  return parse_whole(conf.value_of("PriorityWeightFairshare")).value_or(0) > 0;
}

void note_other_policy(const SimulationInputs& inputs, const TimeSpan& period, Names& notes) {
  const PolicyHistory policies(history_path());
  const std::string baseline =
      inputs.baselines.empty() ? "" : policy_digest(inputs.baselines.front().source);
  std::optional<std::string> at_start = "";
  for (const std::uint64_t number : policies.numbers().value_or(std::vector<std::uint64_t>())) {
    const HistoryRecord record = policies.read(number).value_or(HistoryRecord());
    if (record.since <= period.start) at_start = record.digest;
    if (record.since > period.start && record.since < period.end && record.digest != at_start)
      at_start.reset();
  }
  if (policies.last() && at_start != baseline)
    notes.emplace_back(
        "The baseline's policy was not the one in force throughout the period, so it may differ "
        "more from what really happened.");
}

}  // namespace

Result<void> read_site_history(const Common& common, const PeriodOptions& options,
                               SimulationInputs& inputs) {
  const Result<TimeSpan> period = parse_period(options.start, options.end);
  if (!period) return failure_of(period);
  if (period->seconds() > kLongestTrace.count()) return fail("the period is longer than 5 years");
  const Result<History> database =
      open_configuration(common.conf).and_then([](const auto&) { return open_history(); });
  if (!database) return failure_of(database);
  if (database->scope.hides_others || database->scope.hides_accounts)
    return fail(
        "PrivateData hides other users' jobs or accounts, so only an operator can use --start");
  SiteHistory& history = inputs.history.emplace(SiteHistory{*period});
  Result<std::string> purged = leave_out_purged(*database, history.period);
  if (!purged) return failure_of(purged);
  if (!purged->empty()) inputs.notes.push_back(text("The period is shorter: {}.", *purged));
  auto accounts = read_accounts_as_saved(*database);
  if (!accounts) return failure_of(accounts);
  inputs.saved_state = std::move(*accounts);

  // The file has no name, so it goes however this process ends.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  const std::string path = file ? text("/proc/self/fd/{}", fileno(file.get())) : "";
  std::ofstream rows(path);
  inputs.jobs.open(path);
  inputs.jobs_name = "the period " + describe(history.period);
  const auto cluster = configured_cluster();
  PastEvents events(*database, cluster->nodes(), history.period.start - kSettling / 2,
                    inputs.notes);
  JobReader reader(*database, events, history, rows);
  Result<void> read =
      read_past_jobs(*database, history.period, [&](const PastJob& job) { reader.add(job); });
  if (read &&
      (has_fair_share(inputs.conf) || has_fair_share(inputs.candidate_conf.value_or(inputs.conf))))
    read = read_usage(*database, history, inputs.notes);
  if (!read) return read;
  std::ranges::move(events.until(std::max(reader.finish(inputs.notes), history.period.end)),
                    std::back_inserter(inputs.events));
  std::ranges::stable_sort(inputs.events, {}, &ClusterEvent::at);
  std::ranges::stable_sort(history.running, {},
                           [](const InheritedJob& job) { return job.ran.start; });
  if (!rows.flush())
    return fail("cannot write to the temporary folder: {}", std::generic_category().message(errno));
  if (!database->scope.has_gpus && cluster->nodes().total(kGpus, cluster->nodes().all()) > 0)
    inputs.notes.emplace_back(
        "No job has GPUs, since the database does not record them; add gres/gpu to "
        "AccountingStorageTRES.");
  note_other_policy(inputs, history.period, inputs.notes);
  inputs.notes.emplace_back(
      "The database does not tell how jobs were laid out, which nodes or partitions they named, "
      "their nice values, when a reservation was made or when a node began to drain. Accounts, "
      "QOSs, groups and slurm.conf are today's.");
  return {};
}

}  // namespace steward
