#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/strings.hpp"
#include "model/node_table.hpp"

namespace steward {

enum class Relation { kLess, kAtMost, kEqual, kNotEqual, kAtLeast, kMore };

/// `weight>=40` or `MinWeight=40`.
struct Comparison {
  std::string attribute;  ///< Lower case.
  Relation relation = Relation::kEqual;
  double constant = 0;
};

/// Whether `word` has an operator, and so can only be meant as a filter term.
bool has_relation(std::string_view word);

/// `attributes` are the lower-case names that may stand on the left.
Result<Comparison> parse_comparison(std::string_view word, const Names& attributes);

/// False for NaN, whatever the relation: a node without the attribute matches nothing.
bool holds(const Comparison& comparison, double value);
NodeSet nodes_where(const Comparison& comparison, const Column& column);

Failure unknown_attribute(std::size_t column, std::string_view name, const Names& attributes);

}  // namespace steward
