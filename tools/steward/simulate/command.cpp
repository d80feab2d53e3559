// `steward simulate`: the same jobs through the site's own slurmctld twice, on virtual time.

#include <unistd.h>

#include "commands.hpp"
#include "report/past_request.hpp"
#include "simulate/comparison.hpp"
#include "simulate/outcome.hpp"
#include "simulate/progress.hpp"
#include "simulate/sides.hpp"
#include "simulator/confine.hpp"
#include "simulator/run.hpp"
#include "simulator/scratch.hpp"

namespace steward {
namespace {

Result<Json> run_sides(const SimulationInputs& inputs, const Sides& sides, const JobTrace& trace,
                       const ByName<Identity>& users, const std::filesystem::path& scratch) {
  SideOutcome baseline(*sides.candidate.site, trace, users);
  SideOutcome candidate(*sides.candidate.site, trace, users);
  SideOutcome actual(*sides.candidate.site, trace, users);
  ProgressLine progress(trace.jobs);
  const auto run_of = [&](const std::string& side, SideOutcome& outcome) {
    return simulator::Run{
        "the " + side,
        scratch / side,
        {plugin_folder() / "simulator/virtual_time.so"},
        [&](const Json& record) {
          outcome.add(record);
          if (&outcome == &baseline && (record["is"] == "cluster" || record["is"] == "accounts"))
            actual.add(record);
          const SideOutcome& behind =
              baseline.jobs_settled() < candidate.jobs_settled() ? baseline : candidate;
          progress.show(behind.jobs_settled(), behind.clock());
        }};
  };
  const std::vector runs{run_of("baseline", baseline), run_of("candidate", candidate)};
  if (const Result<void> ran = simulator::run_all(runs); !ran) return failure_of(ran);
  Names notes = inputs.notes;
  for (const Names& more :
       {baseline.notes(), candidate.notes(), explain_mishaps(baseline, candidate)}) {
    for (const std::string& note : more) add_once(notes, note);
  }
  for (const simulator::Run& run : runs) {
    const Names errors = simulator::errors_of(run);
    const auto ours = std::ranges::find_if(
        errors, [](const std::string& error) { return error.starts_with("steward: "); });
    if (ours != errors.end())
      notes.push_back(
          text("The controller of {} logged an error: {}", run.name, printable(*ours, 400)));
  }
  Json answer{{"baseline", baseline.to_json()}, {"candidate", candidate.to_json()}};
  answer["baseline"]["policy"] = sides.baseline ? Json(sides.baseline->text.name) : Json();
  answer["candidate"]["policy"] = or_null(sides.candidate.text.name);
  if (inputs.history) {
    for (const ActualRun& run : inputs.history->runs) actual.add(run);
    answer["actual"] = actual.to_json();
  }
  answer["notes"] = notes;
  return answer;
}

void note_later_dates(const Policy& policy, const TimeSpan& jobs, Names& notes) {
  const auto later = std::ranges::upper_bound(policy.starts, jobs.end);
  if (later != policy.starts.end())
    notes.push_back(
        text("What the candidate begins on {} or later comes after these jobs. To try it on them, "
             "leave out its since.",
             format_date(*later, DayEdge::kStart)));
}

void note_rules_that_guess(const Policy& policy, Names& notes) {
  const FieldSet made_up =
      missing_fields({.has_output_paths = false}) | FieldSet{JobField::kInteractive};
  if (!policy.rules) return;
  for (const auto* rules : {&policy.rules->changing, &policy.rules->checking}) {
    for (const Rule& rule : *rules) {
      if (rule.reads.meets(made_up))
        add_once(
            notes,
            text("The rule {} may act otherwise on real jobs, since the records do not tell {}.",
                 rule.name, join(names_of(rule.reads & made_up), ", ")));
    }
  }
}

Result<Json> simulate(SimulationInputs& inputs) {
  const auto scratch = simulator::give_up_root().and_then(simulator::make_scratch_folder);
  if (!scratch) return failure_of(scratch);
  if (!simulator::can_confine_writes())
    inputs.notes.emplace_back(
        "This kernel has no Landlock, so it did not confine the simulation's writes to its "
        "folder.");
  const Result<Sides> sides = bind_sides(inputs, *scratch);
  if (!sides) return failure_of(sides);
  if (sides->baseline) note_rules_that_guess(*sides->baseline->site->policy, inputs.notes);
  note_rules_that_guess(*sides->candidate.site->policy, inputs.notes);
  const Result<JobTrace> trace = write_trace(inputs, *sides->cluster, *scratch);
  if (!trace) return failure_of(trace);
  if (trace->period) note_later_dates(*sides->candidate.site->policy, *trace->period, inputs.notes);
  const ByName<Identity> users = look_up_users(inputs, *sides, *trace);
  if (const auto written = write_sides(inputs, *sides, *trace, users, *scratch); !written)
    return failure_of(written);
  return run_sides(inputs, *sides, *trace, users, *scratch);
}

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

Failure cannot_write(const std::string& path) {
  return fail("cannot write {}: {}", printable(path), std::generic_category().message(errno));
}

Result<int> run_simulate(const Common& common, const SimulateOptions& options) {
  Result<SimulationInputs> inputs = read_simulation_inputs(common, options);
  if (!inputs) return failure_of(inputs);
  // Now, while this may still be root. An old page stays until there is a new one.
  const OpenFile page(options.html.empty() ? nullptr : std::fopen(options.html.c_str(), "ae"),
                      std::fclose);
  if (!options.html.empty() && !page) return cannot_write(options.html);
  Result<Json> answer = simulate(*inputs);
  if (!answer) return failure_of(answer);
  (*answer)["candidate"]["conf"] = or_null(options.candidate_conf);
  common.style.json ? print_json(*answer) : print_comparison(common.style, *answer);
  if (!page) return EXIT_SUCCESS;
  std::ignore = ftruncate(fileno(page.get()), 0);  // A pipe has nothing to cut.
  const std::string html = comparison_page(*answer, inputs->conf.value_of("ClusterName"));
  if (std::fwrite(html.data(), html.size(), 1, page.get()) != 1 || std::fflush(page.get()) != 0)
    return cannot_write(options.html);
  return EXIT_SUCCESS;
}

}  // namespace

Command simulate_command() {
  static SimulateOptions options;
  return {"simulate",
          "Compare the waits under two policies, on virtual time",
          {{"-S,--start,--starttime", &options.period.start,
            "Take the jobs from slurmdbd, from this time, such as now-7days", "TIME"},
           {"-E,--end,--endtime", &options.period.end, "By default, now", "TIME"},
           {"--jobs", &options.jobs,
            "Instead, what sacct -P printed, with its header; - for standard input", "FILE"},
           {"--candidate-conf", &options.candidate_conf, "Another slurm.conf for the candidate",
            "FILE"},
           {"--html", &options.html, "Also write a page with charts", "FILE"},
           {"--against", &options.against,
            "The baseline's policy, or none for stock Slurm; by default, the one in force", "FILE"},
           {"--events", &options.events,
            "Outages, reservations and edits of the policy, with their times", "FILE"},
           {"--qos", &options.qos, "What sacctmgr -P show qos printed", "FILE"},
           {"--associations", &options.associations, "What sacctmgr -P show associations printed",
            "FILE"}},
          [](const Common& common) { return run_simulate(common, options); }};
}

}  // namespace steward
