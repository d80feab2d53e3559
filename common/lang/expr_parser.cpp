// The grammar of job expressions, from the loosest binding to the tightest:
//
//   choice      or ['?' choice ':' choice]
//   or, and     and {'or' and};  not {'and' not}
//   not         'not' not | comparison
//   comparison  sum [('<' | '<=' | '==' | '!=' | '>=' | '>' | 'in' | 'not in' | '~' | 'matches')
//   sum] sum         product {('+' | '-') product} product     signed {('*' | '/' | '%') signed}
//   signed      '-' signed | primary {'[' choice ']' | '.' word}
//   primary     amount | text | word | word '(' arguments ')' | '(' choice ')' | '[' items ']'

#include <array>

#include "base/units.hpp"
#include "lang/expr_builder.hpp"
#include "lang/expr_tokens.hpp"

namespace steward::expr {
namespace {

using Kind = Token::Kind;
using Operator = std::pair<std::string_view, Op>;

constexpr std::array<Operator, 10> kComparisons{{{"<", Op::kLess},
                                                 {"<=", Op::kAtMost},
                                                 {"==", Op::kEqual},
                                                 {"!=", Op::kNotEqual},
                                                 {">=", Op::kAtLeast},
                                                 {">", Op::kMore},
                                                 {"in", Op::kIn},
                                                 {"not", Op::kNotIn},
                                                 {"~", Op::kGlob},
                                                 {"matches", Op::kMatches}}};
constexpr std::array<Operator, 2> kSums{{{"+", Op::kAdd}, {"-", Op::kSubtract}}};
constexpr std::array<Operator, 3> kProducts{
    {{"*", Op::kMultiply}, {"/", Op::kDivide}, {"%", Op::kRemainder}}};

class Parser {
 public:
  Parser(const std::vector<Token>& tokens, Builder& builder) : tokens_(tokens), build_(builder) {}

  Operand whole() {
    Operand root = choice();
    if (next().kind != Kind::kEnd) unexpected("an operator or the end");
    return root;
  }

 private:
  /// After an error there is nothing more to read, which ends every loop.
  [[nodiscard]] const Token& next() const {
    return build_.has_failed() ? tokens_.back() : tokens_[at_];
  }
  const Token& take() {
    const Token& token = next();
    if (token.kind != Kind::kEnd) ++at_;
    return token;
  }
  bool accept(std::string_view symbol) {
    if (next().kind != Kind::kSymbol || next().text != symbol) return false;
    take();
    return true;
  }
  std::optional<Op> accept_any(std::span<const Operator> operators) {
    for (const auto& [symbol, op] : operators) {
      if (accept(symbol)) return op;
    }
    return std::nullopt;
  }
  void expect(std::string_view symbol) {
    if (!accept(symbol)) unexpected(text("'{}'", symbol));
  }
  void unexpected(std::string_view wanted) {
    build_.refuse(next().column,
                  next().kind == Kind::kEnd
                      ? text("the expression ends where {} should follow", wanted)
                      : text("expected {}, not '{}'", wanted, printable(next().text)));
  }

  Operand nested(Operand (Parser::*part)()) {
    if (depth_ == kDeepestExpression) {
      build_.refuse(next().column, text("an expression is at most {} deep", kDeepestExpression));
      return {};
    }
    ++depth_;
    Operand operand = (this->*part)();
    --depth_;
    return operand;
  }

  Operand choice() {
    Operand condition = any_of();
    if (!accept("?")) return condition;
    const Operand yes = nested(&Parser::choice);
    expect(":");
    return build_.choice(condition, yes, nested(&Parser::choice));
  }

  Operand any_of() {
    Operand left = all_of();
    while (accept("or")) left = build_.logic(Op::kOr, left, all_of());
    return left;
  }

  Operand all_of() {
    Operand left = negation();
    while (accept("and")) left = build_.logic(Op::kAnd, left, negation());
    return left;
  }

  Operand negation() {
    const std::size_t column = next().column;
    return accept("not") ? build_.negation(nested(&Parser::negation), column) : comparison();
  }

  Operand comparison() {
    Operand left = sum();
    const std::size_t column = next().column;
    const std::optional<Op> op = accept_any(kComparisons);
    if (!op) return left;
    if (op == Op::kNotIn) expect("in");
    const Operand right = sum();
    if (const std::size_t second = next().column; accept_any(kComparisons))
      build_.refuse(second, "comparisons do not chain; join them with 'and'");
    if (op == Op::kIn || op == Op::kNotIn) return build_.membership(*op, left, right);
    if (op == Op::kGlob) return build_.glob(left, right);
    if (op == Op::kMatches) return build_.search(left, right);
    return build_.comparison(*op, left, right, column);
  }

  Operand chain(std::span<const Operator> operators, Operand (Parser::*part)()) {
    Operand left = (this->*part)();
    for (;;) {
      const std::size_t column = next().column;
      const std::optional<Op> op = accept_any(operators);
      if (!op) return left;
      left = build_.arithmetic(*op, left, (this->*part)(), column);
    }
  }
  Operand sum() { return chain(kSums, &Parser::product); }
  Operand product() { return chain(kProducts, &Parser::signed_value); }

  Operand signed_value() {
    const std::size_t column = next().column;
    if (accept("-")) return build_.minus(nested(&Parser::signed_value), column);
    Operand value = primary();
    for (;;) {
      if (accept("[")) {
        const Operand key = nested(&Parser::choice);
        expect("]");
        value = build_.entry(value, key);
      } else if (accept(".")) {
        const Token& key = word("a key");
        value = build_.entry(value, build_.constant(Constant::of_text(key.text), key.column));
      } else {
        return value;
      }
    }
  }

  const Token& word(std::string_view wanted) {
    if (next().kind != Kind::kWord) unexpected(wanted);
    return take();
  }

  std::vector<Operand> items_until(std::string_view closing) {
    std::vector<Operand> items;
    while (!accept(closing) && !build_.has_failed()) {
      items.push_back(nested(&Parser::choice));
      if (accept(",")) continue;
      expect(closing);
      break;
    }
    return items;
  }

  Operand primary() {
    const Token& token = next();
    if (accept("(")) {
      Operand inner = nested(&Parser::choice);
      expect(")");
      return inner;
    }
    if (accept("[")) return build_.list(items_until("]"), token.column);
    if (accept("true") || accept("false") || accept("unlimited"))
      return build_.constant(Constant::guess(token.text), token.column);
    if (token.kind == Kind::kText)
      return build_.constant(Constant::of_text(take().text), token.column);
    if (token.kind == Kind::kAmount) {
      Result<Constant> amount = Constant::parse_amount(take().text);
      if (amount) return build_.constant(std::move(*amount), token.column);
      build_.refuse(token.column, amount.error().message);
    }
    word("a value");
    if (accept("(")) return call(token);
    // A variable has no keys, so a dot is part of its name.
    const bool is_dotted = build_.is_variable(token.text) && accept(".");
    return build_.name(is_dotted ? token.text + "." + word("a name").text : token.text,
                       token.column);
  }

  Operand call(const Token& function) {
    const std::string& name = function.text;
    if (name == "given" || name == "changed" || name == "was") {
      const Token& field = word("a field");
      expect(")");
      const Op op = name == "given" ? Op::kGiven : name == "changed" ? Op::kChanged : Op::kVariable;
      return build_.question(op, field.text, field.column);
    }
    const bool takes_one = name == "len" || name == "ceil" || name == "floor";
    if (!takes_one && name != "min" && name != "max") {
      build_.refuse(
          function.column,
          text(
              "unknown function '{}'; there are min, max, ceil, floor, len, given, changed and was",
              printable(name)));
    }
    const std::vector<Operand> arguments = items_until(")");
    if (takes_one ? arguments.size() != 1 : arguments.size() < 2) {
      build_.refuse(function.column,
                    name + (takes_one ? " takes one value" : " takes two values or more"));
      return {};
    }
    if (name == "len") return build_.length(arguments[0], function.column);
    if (takes_one)
      return build_.rounding(name == "ceil" ? Op::kCeil : Op::kFloor, arguments[0],
                             function.column);
    Operand result = arguments[0];
    for (std::size_t i = 1; i < arguments.size(); ++i) {
      result = build_.arithmetic(name == "min" ? Op::kMin : Op::kMax, result, arguments[i],
                                 arguments[i].column);
    }
    return result;
  }

  const std::vector<Token>& tokens_;
  Builder& build_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

Result<void> Program::define(const std::string& name, Constant value) {
  if (!is_identifier(name))
    return fail("the name of a value has letters, digits and '_', and is no keyword");
  for (const Variable& variable : variables_) {
    if (variable.name == name && (variable.traits & Variable::kYields) == 0)
      return fail("a field has this name; choose another");
  }
  named_[name] = &constants_.emplace_back(std::move(value));
  return {};
}

Result<Expression> Program::compile(std::string_view source, Names& captures) {
  const auto tokens = tokens_of(source, false);
  if (!tokens) return failure_of(tokens);
  Builder builder(*this, captures, true);
  return builder.finish(Parser(*tokens, builder).whole());
}

Result<Expression> Program::compile_condition(std::string_view source, Names& captures) {
  Result<Expression> expression = compile(source, captures);
  if (!expression || expression->type == Type::kBoolean) return expression;
  return fail_at(1, "expected a condition, not {}; compare it with something",
                 describe(expression->type));
}

Result<Template> Program::compile_template(std::string_view source, const Names& captures) {
  if (source.size() > kLongestResult)
    return fail_at(1, "a text has at most {} characters, not {}", kLongestResult, source.size());
  Template result;
  Names known = captures;
  std::string literal;
  for (std::size_t at = 0; at < source.size();) {
    const char c = source[at++];
    const bool is_doubled = (c == '{' || c == '}') && source.substr(at).starts_with(c);
    if (c == '}' && !is_doubled)
      return fail_at(at, "this '}}' closes nothing; write }}}} for a brace");
    if (c != '{' || is_doubled) {
      literal += c;
      at += is_doubled ? 1 : 0;
      continue;
    }
    const auto tokens = tokens_of(source.substr(at), true);
    if (!tokens) return failure_of(tokens, at);
    Builder builder(*this, known, false);
    const Result<Expression> hole = builder.finish(Parser(*tokens, builder).whole());
    if (!hole) return failure_of(hole, at);
    result.axes |= hole->axes;
    result.reads |= hole->reads;
    result.pieces.push_back({std::exchange(literal, {}), *hole});
    at += tokens->back().column;
  }
  if (!literal.empty() || result.pieces.empty()) result.pieces.push_back({literal, std::nullopt});
  return result;
}

}  // namespace steward::expr
