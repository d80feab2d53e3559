#pragma once

#include "lang/expr_program.hpp"
#include "policy/reader.hpp"

namespace steward {

/// Defines the constants, lists and tables of `values`. A value in quotes is always text.
void read_values(const Field& values, expr::Program& program);

}  // namespace steward
