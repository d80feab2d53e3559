// Checks the parser and the evaluator against a model that shares no code with them. Each random
// expression is made together with its value: there is no tree and no parsing here, globs go to
// fnmatch(3) and patterns to regexec(3). Parentheses are written only where precedence needs them.

#include <fnmatch.h>
#include <gtest/gtest.h>
#include <regex.h>

#include <cmath>
#include <map>
#include <random>

#include "tests/unit/expression_facts.hpp"

namespace steward::expr {
namespace {

enum Binding { kChoice, kOr, kAnd, kNot, kCompare, kSum, kProduct, kAtom };

template <typename T>
struct Made {
  std::string source;
  Binding binding = kAtom;
  T value{};

  [[nodiscard]] std::string within(int loosest) const {
    return binding < loosest ? "(" + source + ")" : source;
  }
};
using Amount = Made<std::optional<double>>;
using Word = Made<std::string>;
using Truth = Made<bool>;

class Model {
 public:
  explicit Model(unsigned seed) : random_(seed) {
    facts.cpus = pick(6);
    facts.time = 30 * pick(5);
    facts.memory = 512 * pick(5);
    facts.is_batch = pick(2) == 0;
    facts.name = letters("ab-7", 5);
    facts.groups = {letters("ab", 2), letters("ab", 2)};
    facts.queues = {"xeon24", pick(2) == 0 ? "xeon8" : "gpu"};
  }

  Truth truth(int depth) {
    switch (pick(depth == 0 ? 1 : 11)) {
      case 0:
        return {"batch", kAtom, facts.is_batch};
      case 1: {
        const Truth inner = truth(depth - 1);
        return {"not " + inner.within(kNot), kNot, !inner.value};
      }
      case 2:
      case 3: {
        const Truth a = truth(depth - 1);
        const Truth b = truth(depth - 1);
        if (pick(2) == 0) return {a.within(kOr) + " or " + b.within(kAnd), kOr, a.value || b.value};
        return {a.within(kAnd) + " and " + b.within(kNot), kAnd, a.value && b.value};
      }
      case 4:
        return either(depth, [&] { return truth(depth - 1); });
      case 5:
      case 6:
        return text_test(word(depth - 1));
      case 7:
        return queue_test(amount(0, depth - 1));
      default:
        return comparison(depth - 1);
    }
  }

  TestFacts facts;

 private:
  int pick(int below) { return static_cast<int>(random_() % below); }

  std::string letters(std::string_view alphabet, int most) {
    std::string made;
    for (int i = pick(most + 1); i > 0; --i) made += alphabet[pick(alphabet.size())];
    return made;
  }

  template <typename Make>
  auto either(int depth, const Make& make) -> decltype(make()) {
    const Truth condition = truth(depth - 1);
    const auto yes = make();
    const auto no = make();
    return {condition.within(kOr) + " ? " + yes.source + " : " + no.source, kChoice,
            condition.value ? yes.value : no.value};
  }

  /// `unit` is 0 for a number, 1 for a time and 2 for a size.
  Amount simple_amount(int unit) {
    const int n = pick(5);
    if (pick(2) == 0) {
      const std::array values{facts.cpus, facts.time, facts.memory};
      return {std::array{"cpus", "time", "memory"}[unit], kAtom, values[unit]};
    }
    const bool is_large = pick(2) == 0;
    const double factor = is_large ? std::array{1, 60, 1024}[unit] : 1;
    return {
        std::to_string(n) + (is_large ? std::array{"", "h", "G"} : std::array{"", "m", "M"})[unit],
        kAtom, n * factor};
  }

  Amount looked_up(int unit, int depth) {
    if (unit == 2) {
      const std::map<double, double> sizes{{1, 100 * 1024}, {4, 369 * 1024}};
      const auto found = sizes.find(facts.cpus);
      return {"by_count[cpus]", kAtom,
              found == sizes.end() ? std::nullopt : std::optional(found->second)};
    }
    if (unit == 1) return {"limits.gpu.time", kAtom, 240};
    const Word of = word(depth);
    return {"len(" + of.source + ")", kAtom, static_cast<double>(of.value.size())};
  }

  Amount amount(int unit, int depth) {
    const int kind = pick(depth == 0 ? 1 : 11);
    if (kind == 0) return simple_amount(unit);
    if (kind == 1) return looked_up(unit, depth - 1);
    if (kind == 2) return either(depth, [&] { return amount(unit, depth - 1); });
    // A quotient of two like amounts is a number.
    const int left_unit = kind == 3 && unit == 0 ? pick(3) : unit;
    const Amount a = amount(left_unit, depth - 1);
    const Amount b = amount(kind == 4 || (kind == 3 && unit != 0) ? 0 : left_unit, depth - 1);
    const double x = a.value.value_or(NAN);
    const double y = b.value.value_or(NAN);
    const auto made = [&](std::string source, Binding binding, double value) {
      const bool exists = a.value && b.value && std::isfinite(value);
      return Amount{std::move(source), binding, exists ? std::optional(value) : std::nullopt};
    };
    const auto infix = [&](const char* symbol, Binding binding, double value) {
      return made(a.within(binding) + symbol + b.within(binding + 1), binding, value);
    };
    if (kind == 3) return infix(" / ", kProduct, y == 0 ? NAN : x / y);
    if (kind == 4) return infix("*", kProduct, x * y);
    if (kind == 5) return infix(" % ", kProduct, std::fmod(x, y));
    if (kind == 6) return infix("+", kSum, x + y);
    if (kind == 7) return infix("-", kSum, x - y);
    if (kind == 8) return made("min(" + a.source + ", " + b.source + ")", kAtom, x < y ? x : y);
    if (kind == 9) return made("max(" + a.source + ", " + b.source + ")", kAtom, x > y ? x : y);
    return {"-" + a.within(kAtom), kAtom, a.value ? std::optional(-x) : std::nullopt};
  }

  Word word(int depth) {
    const int kind = pick(depth == 0 ? 2 : 3);
    if (kind == 0) return {"name", kAtom, facts.name};
    if (kind == 2) return either(depth, [&] { return word(depth - 1); });
    const std::string literal = letters("ab", 2);
    return {"'" + literal + "'", kAtom, literal};
  }

  Truth comparison(int depth) {
    const int unit = pick(3);
    const Amount a = amount(unit, depth);
    const Amount b = amount(unit, depth);
    const int relation = pick(6);
    const char* symbol = std::array{" < ", "<=", " == ", " != ", ">=", " > "}[relation];
    const std::array results{(a.value < b.value), a.value <= b.value, a.value == b.value,
                             a.value != b.value,  a.value >= b.value, (a.value > b.value)};
    return {a.within(kSum) + symbol + b.within(kSum), kCompare,
            a.value && b.value && results[relation]};
  }

  Truth queue_test(const Amount& n) {
    const std::map<std::string, double> cores{{"xeon24", 24}, {"xeon8", 40}};
    bool is_true = false;
    for (const std::string& queue : facts.queues)
      is_true = is_true || (n.value && cores.contains(queue) && cores.at(queue) - 30 > *n.value);
    return {"cores[queue] - 30 > " + n.within(kSum), kCompare, is_true};
  }

  std::string pattern(const Names& parts) {
    std::string made;
    for (int i = pick(4); i >= 0; --i) made += parts[pick(parts.size())];
    return made;
  }

  Truth text_test(const Word& subject) {
    const std::string left = subject.within(kSum);
    const bool is_member = facts.groups[0] == subject.value || facts.groups[1] == subject.value;
    switch (pick(6)) {
      case 0:
        return {left + " in groups", kCompare, is_member};
      case 1:
        return {left + " not in groups", kCompare, !is_member};
      case 2:
        return {left + " != name", kCompare, subject.value != facts.name};
      case 3: {
        const std::string regex = pattern({"a", "b+", "(a|-)", "[0-9]?", ".", "^", "$"});
        regex_t compiled;
        EXPECT_EQ(regcomp(&compiled, regex.c_str(), REG_EXTENDED | REG_NOSUB), 0) << regex;
        const bool is_found = regexec(&compiled, subject.value.c_str(), 0, nullptr, 0) == 0;
        regfree(&compiled);
        return {left + " matches \"" + regex + "\"", kCompare, is_found};
      }
      default: {
        const std::string glob = pattern({"a", "b", "*", "*", "?", "[a-b]", "[!a]", "[7-]"});
        return {left + " ~ '" + glob + "'", kCompare,
                fnmatch(glob.c_str(), subject.value.c_str(), 0) == 0};
      }
    }
  }

  std::mt19937 random_;
};

TEST(ExpressionModel, AgreesWithTheEvaluator) {
  constexpr unsigned kCases = 5000;
  unsigned held = 0;
  for (unsigned seed = 0; seed < kCases; ++seed) {
    Model model(seed);
    const Truth made = model.truth(1 + static_cast<int>(seed % 4));
    const auto program = test_program();
    Names captures;
    const Result<Expression> compiled = program->compile_condition(made.source, captures);
    ASSERT_TRUE(compiled) << made.source << ": " << compiled.error().message;
    ASSERT_EQ(Evaluator(*program, model.facts).holds(*compiled), made.value)
        << "seed " << seed << ": " << made.source;
    held += made.value ? 1 : 0;
  }
  EXPECT_GT(held, kCases / 4);
  EXPECT_LT(held, kCases * 3 / 4);
}

}  // namespace
}  // namespace steward::expr
