#pragma once

// The #SBATCH lines of a script, as sbatch finds and splits them.

#include "base/result.hpp"
#include "base/strings.hpp"

namespace steward {

/// Slurm's default for max_script_size.
inline constexpr std::size_t kLargestScript = std::size_t{4} << 20;

struct BatchScript {
  std::vector<Names> components{1};  ///< The options of each.
  Names warnings;
};

Result<BatchScript> read_batch_script(std::string_view script);

}  // namespace steward
