#pragma once

// Each command is one file, which describes its own flags. main.cpp alone knows the option parser.

#include <variant>
#include "context.hpp"

namespace steward {

struct Flag {
  std::string names;  ///< `-o,--output`; without a dash, a positional argument.
  std::variant<bool*, std::string*, std::optional<std::string>*, std::uint64_t*,
               std::optional<std::uint32_t>*, Names*>
      value;
  std::string help;
  std::string type = {};      ///< For the help, such as FILE.
  std::string excludes = {};  ///< An earlier flag that cannot go with this one.
  bool is_required = false;
};

struct Command {
  std::string name;
  std::string help;
  std::vector<Flag> flags;
  /// Prints its answer, and gives the exit status or an error to print.
  std::function<Result<int>(const Common&)> run;
  Names* rest = nullptr;  ///< If set, it takes every word that is not for one of the flags.
  std::string footer = {};
  bool takes_at = false;
};

Command nodes_command();
Command reserve_command();
Command config_command();
Command check_command();
Command explain_command();
Command status_command();
Command access_command();
Command import_command();
Command replay_command();
Command report_command();
Command simulate_command();
Command history_command();

}  // namespace steward
