#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lang/catalog.hpp"
#include "lang/feature_expression.hpp"

namespace steward {

/// Where a filter stands decides what it may contain.
enum class FilterUse { kReservation, kJob, kPolicy };

/// A whole filter, resolved against one catalog.
struct Filter {
  NodeSet nodes;  ///< With brackets: the nodes that match any of the alternatives or parts.
  std::vector<Order> orders;
  std::uint64_t counted_nodes = 0;  ///< The sum of `*N` counts.
  bool has_brackets = false;
  std::vector<std::pair<NodeSet, std::size_t>> counts;  ///< The nodes for each `*N`, and N.
  std::optional<NodeSet> beside_counts;                 ///< For `x&[a*1&b*1]`, the nodes of `x`.
  std::vector<NodeSet> alternatives;                    ///< For `[a|b]`, the nodes of each.
};

/// Whether any word is Steward's. If none is, the request must be left to Slurm.
bool uses_steward_terms(const Catalog& catalog, std::string_view filter);
/// Likewise, or it has a word that is no feature, and looks like a misspelt term.
bool is_meant_as_filter(const Catalog& catalog, std::string_view filter);

Result<Filter> evaluate_filter(const Catalog& catalog, std::string_view filter, FilterUse use);

/// The message, the filter, and a caret under the column.
std::string point_at(std::string_view filter, const Error& error);

}  // namespace steward
