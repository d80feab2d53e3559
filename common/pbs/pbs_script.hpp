#pragma once

// The `#PBS -l` lines of a batch script, found as sbatch finds them.

#include <optional>
#include <string>
#include <string_view>

#include "base/strings.hpp"

namespace steward {

struct PbsScript {
  Names lists;  ///< The argument of each `-l`, such as `walltime=1:00:00,nodes=2`.
  /// The value of `nodes=` or of `select=`, whichever comes last.
  std::optional<std::string> nodes;
  std::optional<std::string> select;
  std::string place;
  bool is_ignored = false;  ///< The script itself makes sbatch pass over these lines.
};

PbsScript read_pbs_script(std::string_view script);

/// Whether these words for sbatch include `--ignore-pbs`, or an abbreviation of it.
bool has_ignore_pbs(std::string_view options);

}  // namespace steward
