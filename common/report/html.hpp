#pragma once

#include "report/usage.hpp"

namespace steward {

/// The report as one page that loads nothing and runs no script, so that it can be mailed.
std::string usage_page(const Usage& usage, std::string_view cluster);

}  // namespace steward
