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

/// Moves the words after the command's name that are for none of its flags.
void take_rest(const CLI::App& command, Names& words, Names& rest) {
  const auto name = std::ranges::find(words, command.get_name());
  Names kept(words.begin(), std::min(name + 1, words.end()));
  for (std::size_t i = kept.size(); i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string flag =
        word.starts_with("--") ? word.substr(0, word.find('=')) : word.substr(0, 2);
    const CLI::Option* option = word.starts_with('-') ? command.get_option_no_throw(flag) : nullptr;
    const std::string value = word != flag           ? word.substr(flag.size())
                              : i + 1 < words.size() ? words[i + 1]
                                                     : "";
    // With a number, -n is sbatch's.
    const bool is_own = option != nullptr && !(flag == "-n" && parse_whole(value));
    (is_own ? kept : rest).push_back(word);
    if (is_own && option->get_expected_min() > 0 && word == flag && i + 1 < words.size())
      kept.push_back(words[++i]);
  }
  words = std::move(kept);
}

int run(int argc, char** argv) {
  CLI::App app("Decides which nodes a Slurm reservation or job may have.", "steward");
  app.set_version_flag("-V,--version",
                       text("steward {} for Slurm {}", STEWARD_VERSION, built_for_slurm()));
  app.require_subcommand(0, 1);
  Common common;
  add_common(app, common);
  const std::vector<Command> commands{nodes_command(),  reserve_command(),  config_command(),
                                      check_command(),  explain_command(),  status_command(),
                                      access_command(), import_command(),   replay_command(),
                                      report_command(), simulate_command(), history_command()};
  const Command* chosen = nullptr;
  Names words(argv + 1, argv + argc);
  const auto is_command = [&](const std::string& word) {
    return std::ranges::find(commands, word, &Command::name) != commands.end();
  };
  const auto first = std::ranges::find_if(words, is_command);
  const std::string name = first == words.end() ? "" : *first;
  for (const Command& command : commands) {
    CLI::App* sub =
        app.add_subcommand(command.name, command.help)->callback([&] { chosen = &command; });
    add_common(*sub, common);
    add_flags(*sub, command.flags);
    if (command.takes_at)
      sub->add_option("--at", common.at, "Answer for this date or time")->type_name("TIME");
    sub->footer(command.footer);
    if (command.name == name && command.rest != nullptr) take_rest(*sub, words, *command.rest);
  }
  try {
    app.parse(Names(words.rbegin(), words.rend()));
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
