// `steward simulate`: the same jobs through the site's own slurmctld twice, on virtual time.

#include <unistd.h>

#include <iostream>

#include "commands.hpp"
#include "report/past_request.hpp"
#include "simulate/outcome.hpp"
#include "simulate/sides.hpp"
#include "simulator/confine.hpp"
#include "simulator/run.hpp"
#include "simulator/scratch.hpp"
#include "slurm/configured.hpp"

namespace steward {
namespace {

/// On a terminal only.
class Progress {
 public:
  explicit Progress(std::uint64_t jobs) : jobs_(jobs) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (is_watched_) std::cerr << "\r\033[K";
  }

  void show(const SideOutcome& baseline, const SideOutcome& candidate) {
    if (!is_watched_ || std::chrono::steady_clock::now() < next_) return;
    next_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
    const SideOutcome& behind =
        baseline.jobs_settled() < candidate.jobs_settled() ? baseline : candidate;
    std::cerr << text("\rSimulating: {}% of {}, at {}\033[K", behind.jobs_settled() * 100 / jobs_,
                      counted(jobs_, "job"), format_moment(behind.clock()));
  }

 private:
  std::uint64_t jobs_;
  bool is_watched_ = isatty(STDERR_FILENO) == 1;
  std::chrono::steady_clock::time_point next_;
};

/// From a copy of slurm.conf that has only what the simulated controllers get.
Result<std::shared_ptr<const Cluster>> simulated_cluster(const simulator::SiteConf& conf,
                                                         const std::filesystem::path& scratch) {
  const std::filesystem::path copy = scratch / "slurm.conf";
  return simulator::write_whole(copy, join(conf.harmless_lines(), "\n") + '\n')
      .and_then([&] { return open_configuration(copy); })
      .map([](const auto&) { return configured_cluster(); });
}

Result<Json> run_sides(const Sides& sides, const JobTrace& trace, const ByName<Identity>& users,
                       const std::filesystem::path& scratch, Names notes) {
  SideOutcome baseline(*sides.candidate.site, trace, users);
  SideOutcome candidate(*sides.candidate.site, trace, users);
  Progress progress(trace.jobs);
  const auto run_of = [&](const std::string& side, SideOutcome& outcome) {
    return simulator::Run{"the " + side,
                          scratch / side,
                          {plugin_folder() / "simulator/virtual_time.so"},
                          [&](const Json& record) {
                            outcome.add(record);
                            progress.show(baseline, candidate);
                          }};
  };
  const std::vector runs{run_of("baseline", baseline), run_of("candidate", candidate)};
  if (const Result<void> ran = simulator::run_all(runs); !ran) return failure_of(ran);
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
  Json answer{
      {"baseline", baseline.to_json()}, {"candidate", candidate.to_json()}, {"notes", notes}};
  answer["baseline"]["policy"] = sides.baseline ? Json(sides.baseline->text.name) : Json();
  answer["candidate"]["policy"] = sides.candidate.text.name;
  return answer;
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
  const auto cluster = simulated_cluster(inputs.conf, *scratch);
  if (!cluster) return failure_of(cluster);
  const Result<Sides> sides = bind_sides(inputs, *cluster);
  if (!sides) return failure_of(sides);
  if (sides->baseline) note_rules_that_guess(*sides->baseline->site->policy, inputs.notes);
  note_rules_that_guess(*sides->candidate.site->policy, inputs.notes);
  const Result<JobTrace> trace = write_trace(inputs, **cluster, *scratch);
  if (!trace) return failure_of(trace);
  const ByName<Identity> users = look_up_users(inputs, *sides, *trace);
  if (const auto written = write_sides(inputs, *sides, *trace, users, *scratch); !written)
    return failure_of(written);
  return run_sides(*sides, *trace, users, *scratch, inputs.notes);
}

Json table_row(const std::string& group, const char* side, const Json& figures) {
  const Json& waits = figures["waits"];
  const auto wait = [&](const char* key) {
    return waits["jobs"] == 0
               ? Json()
               : Json(format_seconds(std::chrono::seconds(std::llround(waits[key].get<double>()))));
  };
  return {{"jobs_of", group},
          {"side", side},
          {"started", waits["jobs"]},
          {"mean_wait", wait("mean")},
          {"median", wait("median")},
          {"p95", wait("p95")},
          {"max", wait("max")},
          {"use", text("{:.1f}%", 100 * figures["utilisation"].get<double>())},
          {"refused", figures["refused"]},
          {"unstarted", figures["unstarted"]},
          {"preempted", figures["preempted"]},
          {"lost_cpu_hours", text("{:.1f}", figures["lost_cpu_seconds"].get<double>() / 3600)}};
}

void print_comparison(const Style& style, const Json& answer) {
  Json rows = Json::array();
  const auto add = [&](const std::string& group, const std::string& pointer) {
    for (const char* side : {"baseline", "candidate"})
      rows.push_back(table_row(group, side, answer[side][Json::json_pointer(pointer)]));
  };
  add("all", "");
  for (const std::string kind : {"owner", "guarantee"}) {
    const Json& groups = answer["candidate"][kind + "s"];
    for (std::size_t i = 0; i < groups.size(); ++i)
      add(text("{}:{}", kind, groups[i][kind].get<std::string>()), text("/{}s/{}", kind, i));
  }
  if (rows.size() > 2) add("others", "/others");
  Names columns;
  for (const auto& cell : rows.front().items()) columns.push_back(cell.key());
  print_table(style, columns, rows);
  // Sentences would get in the way of a program that reads the table.
  const auto say = style.parsable ? print_error : print_line;
  if (!style.parsable) print_line("");
  const Json& baseline = answer["baseline"]["policy"];
  say(text("The baseline is {}, and the candidate is {}.",
           baseline.is_null() ? "stock Slurm" : printable(baseline.get<std::string>()),
           printable(answer["candidate"]["policy"].get<std::string>())));
  for (const Json& note : answer["notes"]) say(note);
}

Result<int> run_simulate(const Common& common, const SimulateOptions& options) {
  Result<SimulationInputs> inputs = read_simulation_inputs(common, options);
  if (!inputs) return failure_of(inputs);
  return simulate(*inputs).map([&](const Json& answer) {
    common.style.json ? print_json(answer) : print_comparison(common.style, answer);
    return EXIT_SUCCESS;
  });
}

}  // namespace

Command simulate_command() {
  static SimulateOptions options;
  return {"simulate",
          "Compare the waits under two policies, on virtual time",
          {{"--jobs", &options.jobs, "What sacct -P printed, with its header; - for standard input",
            "FILE", "", true},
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
