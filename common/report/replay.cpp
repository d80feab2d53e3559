#include "report/replay.hpp"

#include "limits/gates.hpp"
#include "report/past_request.hpp"

namespace steward {
namespace {

using Partitions = std::vector<const Partition*>;

constexpr Effects only(Effect effect) { return {1ULL << static_cast<unsigned>(effect)}; }
Effects when(bool holds, Effect effect) { return holds ? only(effect) : Effects(); }

/// Empty if any of them is gone.
Partitions partitions_named(const Cluster& cluster, std::string_view list) {
  Partitions partitions;
  for (const std::string_view name : split(list, ',')) {
    partitions.push_back(cluster.find_partition(name));
    if (partitions.back() == nullptr) return {};
  }
  return partitions;
}

/// The time limit that Slurm would give the job in the end.
Minutes final_time(const Admission& admission) {
  const Partition& first = *admission.route.partitions.front();
  return admission.job.time_limit.value_or(first.default_time.value_or(first.max_time));
}

/// Which of a job's effects a rule has had a hand in, by the fields that it changed.
Effects share_of(FieldSet changed, Effects effects) {
  const bool moves = changed.meets({JobField::kPartition, JobField::kClass});
  return effects & (only(Effect::kChanged) | when(moves, Effect::kRerouted) |
                    when(changed.has(JobField::kTime), Effect::kShortened) |
                    when(moves || changed.has(JobField::kQos), Effect::kPreemptible));
}

std::vector<ReplayRow> worst_first(std::vector<ReplayRow> rows) {
  std::sort(rows.begin(), rows.end(), [](const ReplayRow& a, const ReplayRow& b) {
    const auto weight = [](const ReplayRow& row) {
      return std::pair(row.effects.of(Effect::kRefused), row.effects.of(Effect::kChanged));
    };
    return weight(a) != weight(b) ? weight(a) > weight(b) : a.name < b.name;
  });
  return rows;
}

}  // namespace

std::string cause_name(std::string_view id) {
  return id.starts_with("rule:") ? std::string(id.substr(id.find(':') + 1))
                                 : text("routing:{}", id);
}

void EffectCounts::add(JobId job, Effects effects) {
  ++jobs;
  for (std::size_t i = 0; i < effects.size(); ++i) {
    if (effects.test(i) && ++counts.at(i) <= kSamples) samples.at(i).push_back(job);
  }
}

Replayer::Replayer(const Site& site, const Records& records, const TimeSpan& period,
                   const HistoryScope& scope, const UserSource& users)
    : site_(site),
      records_(records),
      period_(period),
      scope_(scope),
      attribution_(site, records, users) {
  replay_.missing = missing_fields(scope);
}

bool Replayer::is_first_record(JobId id) {
  const std::uint64_t bit = std::uint64_t{1} << (id % 64);
  std::uint64_t& word = seen_[id / 64];
  return (std::exchange(word, word | bit) & bit) == 0;
}

void Replayer::add(const PastJob& past) {
  if (!is_first_record(past.id) || past.submitted < period_.start) return;
  const Partitions placed = partitions_named(*site_.cluster, past.partition);
  if (placed.empty()) {
    ++replay_.obsolete;
    return;
  }
  const Party& party = attribution_.party(past.uid, past.account, past.qos);
  const Request request = request_behind(past, party.user, placed, site_, records_, scope_);
  const Admission admission = admit(site_, request);
  // A refusal is the policy's doing only if the job could still go where it went.
  if (admission.refusal && !admission.refusal->id.starts_with("rule:") &&
      slurm_would_refuse(site_, request.job, placed, records_)) {
    ++replay_.obsolete;
    return;
  }
  const Effects effects = effects_of(past, request.job, placed, admission);
  replay_.missing |= request.unknown;
  of_lost_users_ += party.user->name.empty() ? 1 : 0;
  replay_.total.add(past.id, effects);
  owners_[attribution_.acting_for(party, std::nullopt)].add(past.id, effects);
  ReplayRow& user = users_[past.uid];
  if (user.name.empty())
    user.name = party.user->name.empty() ? std::to_string(past.uid) : party.user->name;
  user.effects.add(past.id, effects);
  count_rules(past.id, admission, effects);
}

Effects Replayer::effects_of(const PastJob& past, const Job& asked, const Partitions& placed,
                             const Admission& admission) const {
  const auto is_undecided = [](const RuleOutcome& outcome) {
    return outcome.kind == RuleOutcome::Kind::kUndecided;
  };
  Effects effects = when(std::any_of(admission.rules.begin(), admission.rules.end(), is_undecided),
                         Effect::kUndecided);
  if (admission.refusal) return effects | only(Effect::kRefused);
  const Partitions& routed = admission.route.partitions;
  if (routed.empty()) return effects | when(!admission.changed.empty(), Effect::kChanged);

  const bool moves =
      !std::is_permutation(routed.begin(), routed.end(), placed.begin(), placed.end());
  const Minutes had =
      past.time_limit.value_or(placed.front()->default_time.value_or(placed.front()->max_time));
  const bool has_new_qos = admission.job.qos != asked.qos && admission.job.qos != past.qos;
  effects |= when(moves, Effect::kRerouted) | when(final_time(admission) < had, Effect::kShortened);
  if ((moves || has_new_qos) &&
      site_.cluster->settings().preemption != ClusterSettings::Preemption::kNone) {
    effects |= when(!preemptible_in(site_, admission.job, routed, records_).empty() &&
                        preemptible_in(site_, asked, placed, records_).empty(),
                    Effect::kPreemptible);
  }
  // A rule that gives the job what it got anyway changes nothing.
  const FieldSet others = admission.changed - FieldSet{JobField::kPartition, JobField::kClass,
                                                       JobField::kTime, JobField::kQos};
  return effects | when(moves || has_new_qos || final_time(admission) != had || !others.empty(),
                        Effect::kChanged);
}

void Replayer::count_rules(JobId id, const Admission& admission, Effects effects) {
  const auto row_of = [&](std::string_view name) -> ReplayRow& {
    const auto known = rules_.find(name);
    return known != rules_.end() ? known->second
                                 : rules_.emplace(name, ReplayRow{std::string(name)}).first->second;
  };
  Effects by_routing = effects & ~only(Effect::kUndecided) & ~only(Effect::kRefused);
  for (const RuleOutcome& outcome : admission.rules) {
    using Kind = RuleOutcome::Kind;
    if (outcome.kind == Kind::kRefused) continue;
    FieldSet changed = outcome.changed;
    if (outcome.kind == Kind::kStruck) changed.add(JobField::kPartition);
    const Effects share = changed.empty() ? Effects() : share_of(changed, effects);
    by_routing &= ~share;
    ReplayRow& row = row_of(outcome.rule->name);
    row.effects.add(id, share | when(outcome.kind == Kind::kUndecided, Effect::kUndecided));
    row.lacking |= outcome.lacking;
  }
  if (by_routing.any()) row_of("routing").effects.add(id, by_routing | only(Effect::kChanged));
  if (!admission.refusal) return;
  ReplayRow& row = row_of(cause_name(admission.refusal->id));
  row.effects.add(id, only(Effect::kRefused));
  if (row.example.empty()) row.example = text("job {}: {}", id, admission.refusal->reason);
}

Replay Replayer::result() const {
  Replay replay = replay_;
  for (const auto& [name, row] : rules_) replay.by_rule.push_back(row);
  for (const auto& [owner, effects] : owners_)
    replay.by_owner.push_back({owner ? site_.owners[*owner].entry->name : "(none)", effects});
  for (const auto& [uid, row] : users_) {
    if (row.effects.counts != EffectCounts().counts) replay.by_user.push_back(row);
  }
  for (auto* rows : {&replay.by_rule, &replay.by_owner, &replay.by_user})
    *rows = worst_first(std::move(*rows));
  if (replay.total.jobs + replay.obsolete == 0)
    replay.notes.push_back(text("no job was submitted {}", describe(period_)));
  if (replay.obsolete > 0) {
    replay.notes.push_back(
        text("{} left out, which Slurm would refuse today even without a policy: a partition, an "
             "account or a limit has changed",
             counted(replay.obsolete, "job")));
  }
  if (of_lost_users_ > 0) {
    replay.notes.push_back(text("{} came from users who are gone, and so are in no group",
                                counted(of_lost_users_, "job")));
  }
  if (scope_.hides_others)
    replay.notes.emplace_back("PrivateData hides other users' jobs, so these are only yours");
  return replay;
}

}  // namespace steward
