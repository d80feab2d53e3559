#pragma once

// The words of a job expression.

#include "base/result.hpp"
#include "base/strings.hpp"

namespace steward::expr {

struct Token {
  enum class Kind { kEnd, kWord, kAmount, kText, kSymbol };
  Kind kind = Kind::kEnd;
  std::string text;  ///< Keywords are symbols, in lower case. Text has lost its quotes.
  std::size_t column = 0;
};

/// The last token is the end. In a hole, that is the first `}` outside quotes.
Result<std::vector<Token>> tokens_of(std::string_view source, bool is_hole);

/// Whether an expression would take this for the name of a value.
bool is_identifier(std::string_view name);

}  // namespace steward::expr
