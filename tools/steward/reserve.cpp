#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands.hpp"
#include "lang/filter.hpp"
#include "lang/spec_nodes.hpp"
#include "placement/ordering.hpp"
#include "reserve_request.hpp"

namespace steward {
namespace {

struct ReserveOptions {
  Names arguments;
  bool dry_run = false;
};

struct Plan {
  NodeSet matching;
  NodeSet chosen;  ///< Empty where the controller chooses.
  Names command{"scontrol", "create", "reservation"};
  std::string availability;
};

Result<Obstacles> obstacles_to(const Context& context, const ReserveRequest& request) {
  Obstacles obstacles;
  if (!context.live) return obstacles;
  const auto flagged = [&](const char* flag) {
    return request.flags.find(flag) != std::string::npos;
  };
  if (!flagged("maint")) obstacles.down = context.live->down;
  if (request.is_by_cores) return obstacles;
  for (const ReservationInfo& other : context.live->reservations) {
    if (other.start < request.end && other.end > request.start && !flagged("maint") &&
        !flagged("overlap"))
      obstacles.reserved |= other.nodes;
  }
  if (flagged("ignore")) return obstacles;
  const auto jobs = load_jobs(context.site->nodes());
  if (!jobs) return failure_of(jobs);
  for (const JobInfo& job : *jobs) {
    if (job.is_running && job.end > request.start) obstacles.busy |= job.nodes;
  }
  return obstacles;
}

/// Slurm picks a count of nodes from one partition, by default the default one.
Result<NodeSet> scope_of(const Site& site, const ReserveRequest& request) {
  const bool is_listed = !request.nodes.empty() && !same_word(request.nodes, "ALL");
  Result<NodeSet> nodes = is_listed ? site.nodes().resolve(request.nodes) : site.nodes().all();
  const Partition* partition = site.cluster->find_partition(request.partition);
  if (partition == nullptr && !request.partition.empty())
    return fail("there is no partition {}", printable(request.partition));
  if (partition == nullptr && request.nodes.empty() && request.spec.empty())
    partition = site.cluster->default_partition();
  if (nodes && partition != nullptr) *nodes &= partition->nodes;
  return nodes;
}

Result<NodeSet> choose_for_spec(const Site& site, const std::string& spec, const NodeSet& free) {
  const Result<SpecNodes> placement = SpecNodes::of(site.catalog, spec);
  const auto parts =
      placement.and_then([&](const SpecNodes& p) { return p.assign(site.nodes(), free); });
  if (!parts) return failure_of(parts);
  NodeSet chosen;
  for (const NodeSet& part : *parts) chosen |= part;
  return chosen;
}

Result<NodeSet> choose(const Site& site, const ReserveRequest& request, const Filter& filter,
                       const Plan& plan, const NodeSet& free) {
  if (!request.spec.empty()) return choose_for_spec(site, request.spec, free);
  if (!request.nodes.empty() && !filter.counts.empty())
    return fail("a filter with counts cannot go with Nodes= or NodeCnt=all; use NodeSpec=");
  if (request.count > free.size() && filter.counts.empty())
    return fail("asked {}; {}", *request.count, plan.availability);
  if (request.nodes.empty()) return NodeSet();
  if (plan.matching.empty()) return fail("no node matches '{}'", printable(request.filter));
  if (!request.count) return plan.matching;
  NodeSet chosen;
  for (const NodeIndex node : in_order(site.catalog, filter, free, *request.count))
    chosen.insert(node);
  return chosen;
}

Result<Plan> plan_for(const Context& context, const ReserveRequest& request) {
  const Site& site = *context.site;
  const auto filter = request.filter.empty()
                          ? Filter{site.nodes().all()}
                          : evaluate_filter(site.catalog, request.filter, FilterUse::kReservation);
  if (!filter) return fail("{}", point_at(request.filter, filter.error()));
  const Result<NodeSet> scope = scope_of(site, request);
  if (!scope) return failure_of(scope);
  const Result<Obstacles> obstacles = obstacles_to(context, request);
  if (!obstacles) return failure_of(obstacles);
  Plan plan;
  plan.matching = filter->nodes & *scope;
  plan.availability = describe_availability(plan.matching, *obstacles);
  const Result<NodeSet> chosen =
      choose(site, request, *filter, plan, without(plan.matching, *obstacles));
  if (!chosen) return failure_of(chosen);
  plan.chosen = *chosen;
  plan.command.insert(plan.command.end(), request.passed.begin(), request.passed.end());
  const bool is_resolvable = !uses_steward_terms(site.catalog, request.filter) ||
                             has(configured_settings().node_features_plugins, "steward");
  if (plan.chosen.empty() && !is_resolvable) {
    return fail(
        "NodeCnt with a filter needs node_features/steward, which is not active; add Nodes=ALL for "
        "a fixed list");
  }
  if (!plan.chosen.empty()) plan.command.push_back("Nodes=" + site.nodes().hostlist(plan.chosen));
  if (plan.chosen.empty() && request.count)
    plan.command.push_back(text("NodeCnt={}", *request.count));
  // Beside a node list Slurm only keeps the filter, where `steward check` can use it.
  if (!request.filter.empty() && is_resolvable)
    plan.command.push_back("Features=" + request.filter);
  return plan;
}

std::string for_a_shell(const Names& command) {
  Names words;
  for (const std::string& word : command) {
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    const bool is_plain = std::all_of(word.begin(), word.end(), [](unsigned char c) {
      return std::isalnum(c) != 0 || has(std::string_view("=-_.,:/+"), c);
    });
    words.push_back(is_plain ? word : quoted + "'");
  }
  return join(words, " ");
}

/// Gives what the command printed: as the value on success, and else as the error.
Result<std::string> execute(Names command) {
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  const std::unique_ptr<FILE, int (*)(FILE*)> log(std::tmpfile(), std::fclose);
  if (!log) return fail("cannot make a temporary file: {}", std::generic_category().message(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, fileno(log.get()), stream);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    return fail("cannot run {}: {}", command[0], std::generic_category().message(error));
  int status = 0;
  waitpid(child, &status, 0);
  std::string output(std::size_t{64} << 10, '\0');
  std::rewind(log.get());
  output.resize(std::fread(output.data(), 1, output.size(), log.get()));
  if (status != 0) return fail("{}", trim(output));
  return std::string(trim(output));
}

Result<int> run_reserve(const Common& common, const ReserveOptions& options) {
  const auto context =
      load_sound_context(common, options.dry_run ? Source::kEither : Source::kController);
  if (!context) return failure_of(context);
  const NodeTable& nodes = context->site->nodes();
  const auto plan =
      parse_reserve_request(context->site->catalog, options.arguments)
          .and_then([&](const ReserveRequest& request) { return plan_for(*context, request); });
  if (!plan) return failure_of(plan);
  Json answer{{"matching", nodes.hostlist(plan->matching)},
              {"nodes", nodes.hostlist(plan->chosen)},
              {"command", plan->command},
              {"reservation", nullptr}};
  std::string report = text("nodes: {} ({})\n{}", nodes.hostlist(plan->matching),
                            plan->availability, for_a_shell(plan->command));
  if (!options.dry_run) {
    const Result<std::string> output = execute(plan->command);
    if (!output) return fail("{} ({})", output.error().message, plan->availability);
    report = *output;
    const std::string name = output->substr(output->rfind(": ") + 2);
    answer["reservation"] = name;
    for (const ReservationInfo& made : load_cluster().value_or(LiveCluster()).reservations) {
      if (made.name == name) answer["nodes"] = nodes.hostlist(made.nodes);
    }
    report += "\nNodes=" + answer["nodes"].get<std::string>();
  }
  common.style.json ? print_json(answer) : print_line(report);
  return EXIT_SUCCESS;
}

}  // namespace

Command reserve_command() {
  static ReserveOptions options;
  return {"reserve",
          "Create a reservation, as scontrol does but with filters",
          {{.names = "settings",
            .value = &options.arguments,
            .help = "Key=Value: scontrol's keys, MinWeight=, MaxWeight=, NodeCnt=all, NodeSpec=",
            .is_required = true},
           {"--dry-run", &options.dry_run, "Show the nodes and the command, and create nothing"}},
          [](const Common& common) { return run_reserve(common, options); }};
}

}  // namespace steward
