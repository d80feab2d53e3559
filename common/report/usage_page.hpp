#pragma once

// The report as a page: for all owners, or for one.

#include "report/usage.hpp"

namespace steward {

std::string usage_page(const Usage& usage, std::string_view cluster);
/// For what `only_owner` gives.
std::string owner_page(const Usage& usage, std::string_view cluster);

}  // namespace steward
