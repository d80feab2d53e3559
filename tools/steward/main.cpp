#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>

#include "commands.hpp"

namespace steward {
namespace {

void add_common(CLI::App& app, Common& common) {
  app.add_option("-f,--conf", common.conf, "Another slurm.conf")->type_name("FILE");
  app.add_option("--policy", common.policy, "Another policy file")->type_name("FILE");
  app.add_flag("--offline", common.offline, "Read slurm.conf, and do not ask the controller");
  app.add_flag("--json", common.style.json, "Print JSON");
  app.add_flag("-n,--noheader", common.style.no_header, "Print tables without a header");
  app.add_flag("-P,--parsable2", common.style.parsable, "Separate columns with |");
}

void add_explain(CLI::App& app, ExplainOptions& options) {
  CLI::Option* job =
      app.add_option("job", options.job, "A job's id; or describe one with the options");
  const auto add = [&](const std::string& name, auto& field, const char* help) {
    app.add_option(name, field, help)->excludes(job);
  };
  add("-u,--user", options.user, "The user; by default, you");
  add("--groups,--group", options.groups, "Suppose that the user is in these groups");
  const char* same = "As for sbatch";
  add("-A,--account", options.account, same);
  add("-t,--time", options.time, same);
  add("-p,--partition", options.partition, "Partitions, or a class");
  add("-q,--qos", options.qos, same);
  add("-N,--nodes", options.ask.min_nodes, same);
  add("--ntasks", options.ask.tasks, same);
  add("--ntasks-per-node", options.ask.tasks_per_node, same);
  add("-c,--cpus-per-task", options.ask.cpus_per_task, same);
  add("--mem", options.memory, same);
  add("--mem-per-cpu", options.memory_per_cpu, same);
  add("--mem-per-gpu", options.memory_per_gpu, same);
  add("-G,--gpus", options.ask.gpus, same);
  add("--gpus-per-node", options.ask.gpus_per_node, same);
  add("--gpus-per-task", options.ask.gpus_per_task, same);
  add("--gres", options.gres, same);
  add("-C,--constraint", options.constraint, same);
  add("-w,--nodelist", options.nodelist, same);
  add("-x,--exclude", options.exclude, same);
  add("--reservation", options.reservation, same);
  app.add_flag("--exclusive", options.ask.exclusive, same)->excludes(job);
  for (const OptionSpelling& option : kJobOptions)
    add(text("--{}", option.name), options.spank.*option.field, option.help);
}

int run(int argc, char** argv) {
  CLI::App app("Decides which nodes a Slurm reservation or job may have.", "steward");
  app.set_version_flag("-V,--version",
                       text("steward {} for Slurm {}", STEWARD_VERSION, built_for_slurm()));
  app.require_subcommand(0, 1);
  Common common;
  add_common(app, common);
  std::function<Result<int>()> chosen;
  const auto command = [&](const char* name, const char* help,
                           const std::function<Result<int>()>& action) {
    CLI::App* sub =
        app.add_subcommand(name, help)->callback([&chosen, action] { chosen = action; });
    add_common(*sub, common);
    return sub;
  };

  NodesOptions nodes;
  CLI::App* sub = command("nodes", "List the nodes that match a filter",
                          [&] { return run_nodes(common, nodes); });
  // One string, not a list: CLI11 would read `[a*1&b*1]` as a list in brackets.
  sub->add_option("filter", nodes.filter, "Such as 'weight>=40&memory>=256G'");
  sub->add_flag("--hostlist", nodes.hostlist, "Print one hostlist only");

  ReserveOptions reserve;
  sub = command("reserve", "Create a reservation, as scontrol does but with filters",
                [&] { return run_reserve(common, reserve); });
  sub->add_option("settings", reserve.arguments,
                  "Key=Value: scontrol's keys, MinWeight=, MaxWeight=, NodeCnt=all, NodeSpec=")
      ->required();
  sub->add_flag("--dry-run", reserve.dry_run, "Show the nodes and the command, and create nothing");

  ConfigOptions config;
  sub = command("config", "Print the slurm.conf lines that the policy needs",
                [&] { return run_config(common, config); });
  sub->add_flag("--plugstack", config.plugstack, "Print the plugstack.conf line instead");
  sub->add_option("-o,--output", config.output, "Replace this file, which slurm.conf may include")
      ->type_name("FILE");

  CheckOptions check;
  sub = command("check", "Check the policy against slurm.conf and the controller",
                [&] { return run_check(common, check); });
  sub->add_flag("--strict", check.strict, "Fail on warnings too");
  sub->add_flag("--terms", check.terms, "List the jobs and reservations that use filter terms");

  ExplainOptions explain;
  add_explain(*command("explain", "Show where a job may run, and why not elsewhere",
                       [&] { return run_explain(common, explain); }),
              explain);
  command("status", "Show owners and guarantees as they stand", [&] { return run_status(common); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  if (!chosen) {
    std::cerr << app.help();
    return EXIT_FAILURE;
  }
  const Result<int> status = chosen();
  if (!status) print_error(status.error().message);
  return std::cout.flush() ? status.value_or(EXIT_FAILURE) : EXIT_FAILURE;
}

}  // namespace
}  // namespace steward

int main(int argc, char** argv) {
  try {
    return steward::run(argc, argv);
  } catch (const std::exception& fault) {
    steward::print_error(fault.what());
    return EXIT_FAILURE;
  }
}
