#pragma once

// Slurm's feature syntax. `&` (or `,`) and `|` apply from left to right, with no precedence.
// Parentheses do not nest, and there is at most one pair of brackets.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace steward {

inline constexpr std::size_t kLongestFilter = 4096;
inline constexpr std::size_t kMostTermsInFilter = 64;

struct Word {
  std::string text;
  std::size_t column = 0;
  bool after_or = false;
};

/// One word, or several in parentheses.
struct Group {
  std::vector<Word> words;
  std::uint64_t count = 0;  ///< From `*2`; 0 if there is none.
  bool bracketed = false;
  bool after_or = false;
};

using Expression = std::vector<Group>;

Result<Expression> parse_expression(std::string_view filter);

/// The words alone, whether or not the syntax holds. They point into `filter`.
std::vector<std::string_view> words_of(std::string_view filter);

bool has_counts(const Expression& expression);

}  // namespace steward
