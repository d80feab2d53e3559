#pragma once

#include <functional>

#include "base/result.hpp"

namespace steward {

using Environment = std::function<std::string(const std::string& name)>;

/// One line for each task, in the spec's order, from what `part_environment` gave the job.
/// Empty for a job without a spec.
Result<std::string> node_file(const Environment& environment);

}  // namespace steward
