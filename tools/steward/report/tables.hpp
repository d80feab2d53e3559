#pragma once

// The report as JSON, as tables, and for a spreadsheet.

#include "output.hpp"
#include "report/usage.hpp"

namespace steward {

/// A report of one owner has no total and no pools.
enum class Readers { kAll, kOneOwner };

Json usage_json(const Usage& usage, Readers readers);
void print_usage(const Style& style, const Usage& usage, Readers readers);
void print_usage_csv(const Style& style, const Usage& usage, Readers readers);

}  // namespace steward
