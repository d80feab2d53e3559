// `steward replay`: what the policy would have done with past jobs.

#include "report/replay.hpp"

#include "past_jobs.hpp"
#include "plugin_order.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostRows = 20;

Json counts_json(const EffectCounts& effects) {
  Json counts{{"jobs", effects.jobs}};
  Json samples = Json::object();
  for (std::size_t i = 0; i < kEffectNames.size(); ++i) {
    counts[std::string(kEffectNames[i])] = effects.counts[i];
    samples[std::string(kEffectNames[i])] = effects.samples[i];
  }
  counts["samples"] = samples;
  return counts;
}

Json rows_json(const std::string& key, const std::vector<ReplayRow>& rows) {
  Json list = Json::array();
  for (const ReplayRow& row : rows) {
    Json& entry = list.emplace_back(Json{{key, row.name}});
    entry.update(counts_json(row.effects));
    if (key != "rule") continue;
    entry["example"] = row.example.empty() ? Json() : Json(row.example);
    entry["missing_fields"] = names_of(row.lacking);
  }
  return list;
}

/// The jobs that were hit hardest come first.
std::string sample_jobs(const EffectCounts& effects) {
  Names ids;
  for (const Effect effect : {Effect::kRefused, Effect::kPreemptible, Effect::kShortened,
                              Effect::kChanged, Effect::kUndecided}) {
    for (const JobId id : effects.samples.at(static_cast<std::size_t>(effect))) {
      if (ids.size() < EffectCounts::kSamples) add_once(ids, std::to_string(id));
    }
  }
  return join(ids);
}

void print_rows(const Style& style, const std::string& key, std::vector<ReplayRow> rows) {
  if (rows.empty()) return;
  const std::size_t all = rows.size();
  if (!style.parsable && key != "rule") rows.resize(std::min(all, kMostRows));
  Json table = rows_json(key, rows);
  for (std::size_t i = 0; i < rows.size(); ++i)
    table[i]["sample_jobs"] = sample_jobs(rows[i].effects);
  Names columns{key, "jobs"};
  columns.insert(columns.end(), kEffectNames.begin(), kEffectNames.end());
  columns.emplace_back("sample_jobs");
  print_line("");
  print_table(style, columns, table);
  if (rows.size() < all)
    print_line(text("and {} more; -P and --json list them all", all - rows.size()));
}

void print_replay(const Style& style, const Replay& replay) {
  const Json total = counts_json(replay.total);
  Names columns{"jobs"};
  columns.insert(columns.end(), kEffectNames.begin(), kEffectNames.end());
  print_table(style, columns, Json::array({total}));
  print_rows(style, "rule", replay.by_rule);
  print_rows(style, "owner", replay.by_owner);
  print_rows(style, "user", replay.by_user);
  // Sentences would get in the way of a program that reads the tables.
  const auto say = style.parsable ? print_error : print_line;
  if (!style.parsable) print_line("");
  for (const ReplayRow& row : replay.by_rule) {
    if (!row.example.empty()) say(text("{} refuses {}", row.name, printable(row.example, 400)));
    if (!row.lacking.empty()) {
      say(text("{} is undecided for {}, since the database lacks {}", row.name,
               counted(row.effects.of(Effect::kUndecided), "job"),
               join(names_of(row.lacking), ", ")));
    }
  }
  say("The database lacks these fields: " + join(names_of(replay.missing), ", "));
  say("A partition, time or QOS that is the default counts as not given, unless the job's command "
      "line has it.");
}

Result<int> run_replay(const Common& common, const PeriodOptions& options) {
  Result<PastJobs> past = open_past_jobs(common, options);
  if (!past) return failure_of(past);
  if (const Names& errors = past->context.site->findings.errors; !errors.empty())
    return fail("{}", errors.front());
  if (options.end.empty()) ++past->period.end;  // A job of this very second counts too.
  if (!past->context.digest)
    return fail("there is no policy to replay at {}; name one with --policy",
                past->context.policy_path.string());
  const auto records = records_for(past->context, "");
  Replayer replayer(*past->context.site, *records, past->period, past->history.scope, cached_user);
  const auto read =
      read_past_jobs(past->history, past->period, [&](const PastJob& job) { replayer.add(job); });
  if (!read) return failure_of(read);
  Replay replay = replayer.result();
  if (const auto note = note_on_other_plugins())
    replay.notes.push_back(*note + "; a partition that it set counts as one that the user named");
  if (common.style.json) {
    Json answer = counts_json(replay.total);
    answer.update(Json{{"obsolete", replay.obsolete},
                       {"start", past->period.start},
                       {"end", past->period.end},
                       {"rules", rows_json("rule", replay.by_rule)},
                       {"owners", rows_json("owner", replay.by_owner)},
                       {"users", rows_json("user", replay.by_user)},
                       {"missing_fields", names_of(replay.missing)},
                       {"notes", replay.notes}});
    print_json(answer);
    return EXIT_SUCCESS;
  }
  if (replay.total.jobs > 0) print_replay(common.style, replay);
  for (const std::string& note : replay.notes) print_error(note);
  return EXIT_SUCCESS;
}

}  // namespace

Command replay_command() {
  static PeriodOptions options;
  return {"replay", "Count what the policy would have done with past jobs", period_flags(options),
          [](const Common& common) { return run_replay(common, options); }};
}

}  // namespace steward
