#pragma once

#include "base/result.hpp"

namespace steward {

/// The text of the same policy with `mode: audit`. `source` is a sound policy, and may be a bundle.
Result<std::string> as_audit(std::string_view source);

}  // namespace steward
