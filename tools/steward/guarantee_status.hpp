#pragma once

#include "context.hpp"
#include "report/occupancy.hpp"

namespace steward {

/// The context must be live.
Result<Occupancy> load_occupancy(const Context& context);

/// Each resource of an amount, with its name in tables and metrics. They point into the amount.
std::vector<std::pair<std::string, Resource>> resources_in(const Tres& amount, const char* memory);

/// The rows of the guarantee table of `steward status`, and its columns.
Json guarantee_rows(const Site& site, const Occupancy& now);
Names guarantee_columns();

}  // namespace steward
