#include "lang/expr_tokens.hpp"

#include <array>

#include "lang/expr_program.hpp"

namespace steward::expr {
namespace {

using Kind = Token::Kind;

constexpr std::array<std::string_view, 8> kKeywords{"and",     "or",   "not",   "in",
                                                    "matches", "true", "false", "unlimited"};

/// Longer spellings come first. Those with advice are other languages' ways.
struct Symbol {
  std::string_view spelling;
  std::string_view advice = {};
};
constexpr std::array<Symbol, 16> kSymbols{{{"=="},
                                           {"!="},
                                           {"<="},
                                           {">="},
                                           {"~=", "!="},
                                           {"<>", "!="},
                                           {"=>", ">="},
                                           {"=<", "<="},
                                           {"=~", "matches"},
                                           {"!~", "not (a ~ b)"},
                                           {"&&", "and"},
                                           {"||", "or"},
                                           {"&", "and"},
                                           {"|", "or"},
                                           {"!", "not"},
                                           {"=", "=="}}};
constexpr std::string_view kSingleSymbols = "<>~+-*/%?:()[],.";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_word_character(char c) { return is_letter(c) || is_digit(c); }

template <typename Test>
std::size_t skip(std::string_view rest, std::size_t from, Test test) {
  while (from < rest.size() && test(rest[from])) ++from;
  return from;
}

/// `4:00:00` and `2-12:00:00` are times. Slurm's shorter forms would read as `-` or a choice.
std::size_t amount_length(std::string_view rest) {
  std::size_t hours = skip(rest, 0, is_digit);
  if (rest.substr(hours).starts_with('-')) hours = skip(rest, hours + 1, is_digit);
  if (rest.substr(hours).starts_with(':') && skip(rest, hours + 1, is_digit) == hours + 3 &&
      rest.substr(hours + 3).starts_with(':') && skip(rest, hours + 4, is_digit) == hours + 6) {
    return hours + 6;
  }
  return skip(rest, 0, [](char c) { return is_word_character(c) || c == '.'; });
}

/// A backslash escapes only the quote and itself, so that patterns need no doubling.
Result<std::size_t> read_text(std::string_view rest, Token& token) {
  token.kind = Kind::kText;
  for (std::size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == rest[0]) return i + 1;
    if (rest[i] == '\\' && i + 1 < rest.size() && (rest[i + 1] == rest[0] || rest[i + 1] == '\\'))
      ++i;
    token.text += rest[i];
  }
  return fail_at(token.column, "this quote is never closed");
}

Result<std::size_t> read_symbol(std::string_view rest, Token& token) {
  token.kind = Kind::kSymbol;
  for (const Symbol& symbol : kSymbols) {
    if (!rest.starts_with(symbol.spelling)) continue;
    if (!symbol.advice.empty())
      return fail_at(token.column, "write '{}' for '{}'", symbol.advice, symbol.spelling);
    token.text = symbol.spelling;
    return token.text.size();
  }
  token.text = rest.substr(0, 1);
  if (has(kSingleSymbols, rest[0])) return 1;
  if (static_cast<unsigned char>(rest[0]) >= 0x80) {
    return fail_at(token.column,
                   "this character is not ASCII; a word processor may have changed a quote, a "
                   "dash or a space");
  }
  return fail_at(token.column, "unexpected '{}'", printable(token.text));
}

/// Gives the token's length.
Result<std::size_t> read_token(std::string_view rest, Token& token) {
  if (rest[0] == '"' || rest[0] == '\'') return read_text(rest, token);
  if (!is_word_character(rest[0])) return read_symbol(rest, token);
  token.kind = is_digit(rest[0]) ? Kind::kAmount : Kind::kWord;
  token.text =
      rest.substr(0, is_digit(rest[0]) ? amount_length(rest) : skip(rest, 0, is_word_character));
  if (has(kKeywords, lower(token.text))) {
    token.kind = Kind::kSymbol;
    token.text = lower(token.text);
  }
  return token.text.size();
}

}  // namespace

Result<std::vector<Token>> tokens_of(std::string_view source, bool is_hole) {
  if (source.size() > kLongestExpression) {
    return fail_at(1,
                   "an expression has at most {} characters, not {}; put long lists under values",
                   kLongestExpression, source.size());
  }
  std::vector<Token> tokens;
  for (std::size_t at = 0;;) {
    at = skip(source, at, [](char c) { return has(std::string_view(" \t\r\n"), c); });
    Token& token = tokens.emplace_back();
    token.column = at + 1;
    if (at == source.size() && is_hole)
      return fail_at(1, "this hole has no closing '}}'; write {{{{ for a brace");
    if (at == source.size() || (is_hole && source[at] == '}')) return tokens;
    const Result<std::size_t> length = read_token(source.substr(at), token);
    if (!length) return failure_of(length);
    at += *length;
  }
}

bool is_identifier(std::string_view name) {
  return !name.empty() && is_letter(name[0]) && skip(name, 0, is_word_character) == name.size() &&
         !has(kKeywords, lower(name));
}

}  // namespace steward::expr
