#pragma once

// What users ask of Steward themselves: its SPANK options, filter terms, and node specs.

#include "admission/admit.hpp"

namespace steward {

/// Turns the options, and a Torque spec that sbatch or qsub has flattened, into features and a
/// size.
std::optional<Refused> apply_options(const Catalog& catalog, const Request& request, Job& job,
                                     FieldSet& edits);

/// Why a job may not have these features, if it may not.
std::optional<std::string> objection_to_features(const Catalog& catalog, std::string_view features,
                                                 bool has_select_wrapper);

}  // namespace steward
