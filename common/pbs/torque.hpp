#pragma once

// sbatch and Slurm's qsub wrapper flatten `nodes=1:fast+1:slow` into `-N2 -w fast,slow`.
// These functions recover the spec from what reaches the controller.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lang/node_spec.hpp"
#include "pbs/pbs_script.hpp"

namespace steward {

/// The parts of a submission that a Torque spec was flattened into.
struct Flattened {
  std::string_view script;
  std::string_view nodelist;
  std::optional<std::uint32_t> nodes;
  std::optional<std::uint32_t> tasks;
  std::uint64_t gpus_per_node = 0;
};

/// The spec that the user wrote; nothing if Slurm's own reading is right, or no spec was given.
/// An error if there was one but it cannot be told from others that flatten alike.
Result<std::optional<std::string>> recover_spec(const Catalog& catalog, const Flattened& job);

/// The sbatch of 22.05 stops at a spec with more words than nodes. Gives what to write instead.
std::optional<std::string> advice_on_nodes(const PbsScript& script);

}  // namespace steward
