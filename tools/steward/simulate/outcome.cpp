#include "simulate/outcome.hpp"

#include <cmath>

namespace steward {
namespace {

constexpr const char* kRefuses = "refuses";
constexpr const char* kNeverStarts = "never starts";
/// A job that ran into its limit has that and a little more as its recorded length.
constexpr std::int64_t kOverrunSeconds = 120;
constexpr std::int64_t kMostSteps = 200;

}  // namespace

SideOutcome::SideOutcome(const Site& site, const JobTrace& trace, const ByName<Identity>& users)
    : site_(site),
      trace_(trace),
      users_(users),
      owners_(site.owners.size()),
      guarantees_(site.policy->guarantees.size()),
      groups_(trace.submitters.size()),
      attribution_(
          site, accounts_, [this](Uid) { return asked_user_; },
          Dates{trace.submissions.start, trace.submissions.end + 1}),
      clock_(trace.submissions.start),
      step_(trace.submissions.seconds() / kMostSteps + 1) {}

std::vector<SideOutcome::Figures*> SideOutcome::groups_of(const JobTag& tag) {
  std::vector<Figures*>& groups = groups_.at(tag.submitter);
  if (groups.empty()) {
    const Submitter& who = trace_.submitters[tag.submitter];
    asked_user_ = &users_.at(who.user);
    const std::string account = accounts_.account_of(who.user, who.account);
    const Party& party = attribution_.party(*asked_user_->uid, account, who.qos);
    for (const OwnerIndex owner : party.owners) add_once(groups, &owners_[owner]);
    for (const GuaranteeIndex guarantee : party.guarantees)
      add_once(groups, &guarantees_[guarantee]);
    if (groups.empty()) groups.push_back(&others_);
    groups.push_back(&all_);
  }
  std::vector<Figures*> all = groups;
  all.push_back(&shapes_.at(tag.shape));
  return all;
}

void SideOutcome::add_accounts(const Json& record) {
  for (const auto& [account, parent] : record.at("parents").items())
    accounts_.add_account(account, parent);
  for (const Json& row : record.at("users"))
    accounts_.add_user(row.at("user"), row.at("account"), row.at("qos"), row.at("is_default"));
}

void SideOutcome::add(const ActualRun& run) {
  if (run.is_first) {
    for (Figures* figures : groups_of(run.tag))
      figures->waits.add(run.ran.start - run.tag.eligible);
  }
  add_run(run.tag, {run.ran, run.seconds, run.cpus, run.gpus, run.is_lost ? run.seconds : 0,
                    run.is_preempted});
}

void SideOutcome::add(const Json& record) {
  const auto& kind = record.at("is").get_ref<const std::string&>();
  clock_ = record.at("at");
  if (kind == "cluster") cpus_ = record.at("cpus");
  if (kind == "accounts") add_accounts(record);
  if (kind == "note") notes_.push_back(record.at("text"));
  if (kind == "failed_event")
    notes_.push_back(text("Slurm refused the event of {}: {}.",
                          record.at("event").value("place", ""),
                          printable(record.value("text", ""))));
  if (record.contains("tag") && !record["tag"].is_null())
    add_job_record(kind, nlohmann::json(record["tag"]), record);
}

void SideOutcome::add_job_record(const std::string& kind, const JobTag& tag, const Json& record) {
  // A het job counts once, and a requeued job waits only for its first start.
  const bool is_first = record.value("part", 0) == 0 && record.value("restarts", 0) == 0;
  if (kind == "end" && record.contains("ran")) return add_end(tag, record);
  if (tag.was_running) return;
  if (kind == "refusal") {
    for (Figures* figures : groups_of(tag)) figures->refused += tag.jobs;
    add_mishap(tag, {kRefuses, record.at("text"), tag.jobs});
  } else if (kind == "start" && is_first) {
    for (Figures* figures : groups_of(tag)) figures->waits.add(clock_ - tag.eligible);
  } else if ((kind == "stuck" || kind == "end") && record.at("part") == 0) {
    const std::uint64_t jobs = record.at("tasks");
    for (Figures* figures : groups_of(tag)) figures->unstarted += is_first ? jobs : 0;
    add_mishap(tag, {is_first ? kNeverStarts : "requeues and never restarts",
                     record.value(kind == "end" ? "state" : "reason", ""), jobs});
  }
}

void SideOutcome::add_end(const JobTag& tag, const Json& record) {
  const std::int64_t ran = record.at("ran");
  const std::string state = record.at("state");
  const bool is_leader = record.at("part") == 0;
  const bool is_cut_short = state == "TIMEOUT" && record.at("undone") > kOverrunSeconds;
  const bool is_lost = is_cut_short || (state != "TIMEOUT" && record.at("undone") > 0) ||
                       state == "PREEMPTED" || state == "PENDING";
  const std::int64_t work =
      tag.was_running && record.at("restarts") == 0 ? clock_ - tag.eligible : ran;
  add_run(tag, {{clock_ - ran, clock_},
                ran,
                record.at("cpus"),
                record.at("gpus"),
                is_lost ? work : 0,
                state == "PREEMPTED" && is_leader});
  if (is_cut_short && is_leader)
    add_mishap(tag, {"cuts short", "its time limit or its reservation ends first", 1});
}

void SideOutcome::add_run(const JobTag& tag, const Run& run) {
  last_end_ = std::max(last_end_, run.span.end);
  const TimeSpan inside = trace_.period ? run.span.within(*trace_.period) : run.span;
  const std::int64_t seconds =
      inside.seconds() == 0 ? 0 : run.seconds * inside.seconds() / run.span.seconds();
  for (Figures* figures : groups_of(tag)) {
    figures->cpu_seconds += seconds * run.cpus;
    figures->gpu_seconds += seconds * run.gpus;
    figures->lost_cpu_seconds += run.lost_seconds * run.cpus;
    figures->preempted += run.is_preempted ? 1 : 0;
  }
  if (seconds > 0)
    add_over_time(inside,
                  static_cast<double>(seconds * run.cpus) / static_cast<double>(inside.seconds()));
}

// Nobody knows beforehand when the last job ends, so the steps grow.
void SideOutcome::add_over_time(const TimeSpan& span, double cpus) {
  const UnixTime origin = trace_.submissions.start;
  std::vector<double>& steps = cpu_seconds_by_step_;
  steps.resize(kMostSteps);
  for (; origin + kMostSteps * step_ < span.end; step_ *= 2) {
    for (std::size_t i = 1; i < steps.size(); ++i) steps[i / 2] += std::exchange(steps[i], 0);
  }
  for (std::int64_t i = std::max<std::int64_t>(span.start - origin, 0) / step_;
       origin + i * step_ < span.end; ++i)
    steps.at(i) +=
        cpus *
        static_cast<double>(span.within({origin + i * step_, origin + (i + 1) * step_}).seconds());
}

TimeSpan SideOutcome::measured() const {
  return trace_.period.value_or(TimeSpan{trace_.submissions.start, last_end_});
}

void SideOutcome::add_mishap(const JobTag& tag, const Mishap& mishap) {
  const auto [known, is_new] = mishaps_.try_emplace({tag.eligible, tag.id}, mishap);
  if (!is_new) known->second.jobs += mishap.jobs;
}

std::uint64_t SideOutcome::jobs_settled() const { return all_.waits.jobs() + all_.refused; }

Json SideOutcome::to_json(const Figures& figures) const {
  const double capacity = static_cast<double>(cpus_) * static_cast<double>(measured().seconds());
  return {
      {"waits", waits_json(figures.waits)},
      {"utilisation",
       capacity > 0 ? std::round(static_cast<double>(figures.cpu_seconds) / capacity * 1e4) / 1e4
                    : 0},
      {"refused", figures.refused},
      {"preempted", figures.preempted},
      {"lost_cpu_seconds", figures.lost_cpu_seconds},
      {"unstarted", figures.unstarted},
      {"cpu_seconds", figures.cpu_seconds},
      {"gpu_seconds", figures.gpu_seconds}};
}

Json SideOutcome::to_json() const {
  Json side = to_json(all_);
  side["owners"] = side["guarantees"] = Json::array();
  for (std::size_t i = 0; i < owners_.size(); ++i)
    side["owners"]
        .emplace_back(Json{{"owner", site_.owners[i].entry->name}})
        .update(to_json(owners_[i]));
  for (std::size_t i = 0; i < guarantees_.size(); ++i)
    side["guarantees"]
        .emplace_back(Json{{"guarantee", site_.policy->guarantees[i].name}})
        .update(to_json(guarantees_[i]));
  side["others"] = to_json(others_);
  for (std::size_t i = 0; i < kShapes.size(); ++i)
    side["shapes"][kShapes.at(i)] = to_json(shapes_.at(i));
  const TimeSpan span = measured();
  side["seconds"] = span.seconds();
  side["cpus"] = cpus_;
  Json shares = Json::array();
  for (const double used : cpu_seconds_by_step_) {
    const std::int64_t length =
        std::min(step_, span.seconds() - step_ * static_cast<std::int64_t>(shares.size()));
    if (length > 0)
      shares.push_back(std::round(1e3 * used / static_cast<double>(cpus_ * length)) / 1e3);
  }
  side["over_time"] = {{"start", span.start}, {"step", step_}, {"utilisation", shares}};
  return side;
}

Names explain_mishaps(const SideOutcome& baseline, const SideOutcome& candidate) {
  constexpr std::size_t kMostCauses = 10;
  // By who does what, and then by the cause.
  std::map<std::string, std::vector<std::pair<std::string, JobSample>>> samples;
  const auto add = [&](const std::string& deed, std::string cause, const std::string& id,
                       std::uint64_t jobs) {
    auto& causes = samples[deed];
    const auto is_it = [&](const auto& known) { return known.first == cause; };
    if (causes.size() >= kMostCauses && std::ranges::none_of(causes, is_it)) cause = "other causes";
    if (std::ranges::none_of(causes, is_it)) causes.emplace_back(cause, JobSample());
    std::ranges::find_if(causes, is_it)->second.add(id, jobs);
  };
  const auto is_not_taken = [](const SideOutcome::Mishap* mishap) {
    return mishap != nullptr && (mishap->what == kRefuses || mishap->what == kNeverStarts);
  };
  const auto is_shared = [&](const auto& key) {
    return is_not_taken(lookup(baseline.mishaps(), key)) &&
           is_not_taken(lookup(candidate.mishaps(), key));
  };
  for (const auto& [key, mishap] : baseline.mishaps())
    add(is_shared(key) ? "Neither side can take" : "The baseline " + mishap.what, mishap.cause,
        key.second, mishap.jobs);
  for (const auto& [key, mishap] : candidate.mishaps()) {
    if (!is_shared(key)) add("The candidate " + mishap.what, mishap.cause, key.second, mishap.jobs);
  }
  Names sentences;
  for (const auto& [deed, causes] : samples) {
    for (auto [cause, sample] : causes) {
      std::ranges::replace(cause, '\n', ' ');
      sentences.push_back(text("{} {}: {}.", deed, sample.describe(), printable(cause, 400)));
    }
  }
  return sentences;
}

}  // namespace steward
