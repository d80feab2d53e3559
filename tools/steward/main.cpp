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

void add_flags(CLI::App& app, const std::vector<Flag>& flags) {
  for (const Flag& flag : flags) {
    CLI::Option* option = std::visit(
        [&]<typename T>(T* value) {
          if constexpr (std::is_same_v<T, bool>) {
            return app.add_flag(flag.names, *value, flag.help);
          } else {
            return app.add_option(flag.names, *value, flag.help);
          }
        },
        flag.value);
    option->required(flag.is_required);
    if (!flag.type.empty()) option->type_name(flag.type);
    if (!flag.excludes.empty()) option->excludes(flag.excludes);
  }
}

int run(int argc, char** argv) {
  CLI::App app("Decides which nodes a Slurm reservation or job may have.", "steward");
  app.set_version_flag("-V,--version",
                       text("steward {} for Slurm {}", STEWARD_VERSION, built_for_slurm()));
  app.require_subcommand(0, 1);
  Common common;
  add_common(app, common);
  const std::vector<Command> commands{nodes_command(),  reserve_command(), config_command(),
                                      check_command(),  explain_command(), status_command(),
                                      access_command(), import_command(),  replay_command(),
                                      report_command(), simulate_command()};
  const Command* chosen = nullptr;
  for (const Command& command : commands) {
    CLI::App* sub =
        app.add_subcommand(command.name, command.help)->callback([&] { chosen = &command; });
    add_common(*sub, common);
    add_flags(*sub, command.flags);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  if (chosen == nullptr) {
    std::cerr << app.help();
    return EXIT_FAILURE;
  }
  const Result<int> status = chosen->run(common);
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
