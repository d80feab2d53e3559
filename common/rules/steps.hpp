#pragma once

// Changes that would leave a job which does not work.

#include "rules/request.hpp"

namespace steward {

/// Why the request cannot become `job`, with the option that its user should give. `changed` are
/// the fields that a rule has just changed.
std::optional<Error> why_slurm_cannot_follow(const Request& request, const Job& job,
                                             FieldSet changed, const ClusterSettings& settings);

}  // namespace steward
