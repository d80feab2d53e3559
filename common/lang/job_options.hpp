#pragma once

#include "lang/node_spec.hpp"
#include "model/resources.hpp"

namespace steward {

/// The SPANK options, as typed.
struct JobOptions {
  std::optional<std::string> node_spec;
  std::optional<std::string> flavor;
  std::optional<std::string> min_weight;
  std::optional<std::string> max_weight;
  bool ignores_pbs = false;  ///< sbatch was told to pass over the script's #PBS lines.

  [[nodiscard]] bool empty() const { return !node_spec && !flavor && !min_weight && !max_weight; }
};

struct OptionSpelling {
  const char* name;
  const char* argument;
  const char* help;
  std::optional<std::string> JobOptions::*field;
};

inline constexpr std::array<OptionSpelling, 4> kJobOptions{{
    {"node-spec", "SPEC", "Mix nodes as in Torque: 1:fast+2:slow:ppn=8", &JobOptions::node_spec},
    {"flavor", "NAME", "Use only nodes of this flavor", &JobOptions::flavor},
    {"min-weight", "N", "Use only nodes of weight N or more", &JobOptions::min_weight},
    {"max-weight", "N", "Use only nodes of weight N or less", &JobOptions::max_weight},
}};

/// The name under which Slurm carries an option to the controller.
std::string variable_of(const OptionSpelling& option);

/// The filter terms that the options stand for, joined by `&`. Needs no cluster.
Result<std::string> terms_of(const JobOptions& options);

/// Both the user's own constraint and `terms`.
Result<std::string> with_terms(std::string_view constraint, const std::string& terms);

/// Gives the job the spec's nodes, tasks and GPUs, unless it has asked for others.
Result<ResourceRequest> shaped_by(const Catalog& catalog, std::string_view spec,
                                  ResourceRequest resources);

}  // namespace steward
