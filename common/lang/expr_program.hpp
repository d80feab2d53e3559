#pragma once

// Job expressions such as `nodes > 1 and cpus != nodes * cores[partition]`, and text with
// `{expression}` holes. They are parsed and typed once, when the policy loads. All of a policy's
// expressions share one Program, so that a submission walks through one short stretch of memory.
// The language knows nothing of jobs: its user lists the variables, and gives their values.

#include <deque>
#include <memory>
#include <optional>
#include <span>

#include "lang/expr_value.hpp"

namespace re2 {
class RE2;
}

namespace steward::expr {

inline constexpr std::size_t kLongestExpression = 4096;
inline constexpr std::size_t kMostTerms = 500;  ///< Of one expression.
inline constexpr std::size_t kDeepestExpression = 32;
inline constexpr std::size_t kMostTermsInAll = 100'000;
inline constexpr std::size_t kMostPatterns = 500;
inline constexpr std::size_t kMostCaptures = 8;  ///< Of one rule.
inline constexpr std::size_t kLongestResult = 1024;

using VariableId = std::uint8_t;
using VariableSet = std::uint64_t;  ///< One bit for each id.

/// Some variables have several values at once, such as a job's partitions. Those that vary together
/// share an axis. An `Axes` has one bit for each.
using Axes = std::uint8_t;
inline constexpr std::size_t kMostAxes = 8;

struct Variable {
  enum Trait : unsigned {
    kHasItems = 1,        ///< Text that `in`, `len` and `~` take as a list.
    kHasCounts = 2,       ///< `variable["item"]` is a number.
    kLowerCase = 4,       ///< Compared without regard to case.
    kZeroMeansAll = 8,    ///< Compared with a literal 0, it is 0 if the job asks for all there is.
    kIsNoOption = 16,     ///< `given` and `changed` do not take it.
    kHasTexts = 32,       ///< `variable["key"]` is text.
    kEntryHasItems = 64,  ///< Its items are those of one entry of its axis, and not the entries.
    kYields = 128,        ///< A constant may take its name, as in policies that are older than it.
  };
  std::string_view name;
  Type type = Type::kNumber;
  Axes axis = 0;
  unsigned traits = 0;
};

enum class Op : std::uint8_t {
  // Leaves. `a` is a variable or a capture. Here and in kCount, `c` is 1 within `was()`.
  kConstant,
  kVariable,
  kItems,
  kZeroIfAll,
  kGiven,
  kChanged,
  kCapture,
  // One operand, `a`. The `b` of kCount and kEntry is a variable, and kMatches' a pattern.
  kNot,
  kNegate,
  kCeil,
  kFloor,
  kLength,
  kCount,
  kEntry,
  kMatches,
  // Two operands, `a` and `b`.
  kAnd,
  kOr,
  kLess,
  kAtMost,
  kEqual,
  kNotEqual,
  kAtLeast,
  kMore,
  kIn,
  kNotIn,
  kGlob,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kMin,
  kMax,
  kLookup,
  // `c ? a : b`
  kChoice,
};

using TermId = std::uint32_t;

struct Term {
  Op op = Op::kConstant;
  Type type = Type::kNumber;
  bool ignores_case = false;
  Axes axes = 0;  ///< Those of the variables in and below it, short of tests of their own.
  TermId a = 0;
  TermId b = 0;
  TermId c = 0;
  double amount = 0;  ///< A constant's, which saves a visit to it.
  const Constant* constant = nullptr;
};

struct Pattern {
  std::shared_ptr<const re2::RE2> regex;
  std::vector<std::pair<int, std::size_t>> captures;  ///< RE2's group, and the rule's capture.
};

struct Expression {
  TermId root = 0;
  Type type = Type::kBoolean;
  Axes axes = 0;
  bool is_from_policy = false;  ///< Its value is one of the policy's constants, not a user's text.
  VariableSet reads = 0;
};

/// Text with holes.
struct Template {
  struct Piece {
    std::string text;
    std::optional<Expression> hole;  ///< After the text.
  };
  std::vector<Piece> pieces;
  Axes axes = 0;
  VariableSet reads = 0;

  /// The hole, if it is all that there is.
  [[nodiscard]] const Expression* only_hole() const {
    return pieces.size() == 1 && pieces[0].text.empty() && pieces[0].hole ? &*pieces[0].hole
                                                                          : nullptr;
  }
  [[nodiscard]] bool is_literal() const { return pieces.size() == 1 && !pieces[0].hole; }
};

/// Errors carry the column in the source that was passed.
class Program {
 public:
  /// The variables must outlive the program. There are 64 at most.
  explicit Program(std::span<const Variable> variables) : variables_(variables) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// Names a constant for the expressions that follow.
  Result<void> define(const std::string& name, Constant value);

  /// The named captures of the expression's patterns are added to `captures`.
  Result<Expression> compile(std::string_view source, Names& captures);
  Result<Expression> compile_condition(std::string_view source, Names& captures);
  /// `{{` and `}}` stand for braces.
  Result<Template> compile_template(std::string_view source, const Names& captures);

  [[nodiscard]] const Term& term(TermId id) const { return terms_[id]; }
  [[nodiscard]] const Variable& variable(VariableId id) const { return variables_[id]; }
  [[nodiscard]] const Pattern& pattern(std::size_t index) const { return patterns_[index]; }
  /// The variables in and below a term.
  [[nodiscard]] VariableSet reads(TermId id) const;
  [[nodiscard]] bool has_capture(TermId id) const;
  /// The constant texts that any expression compares with the variable, or looks for in it.
  [[nodiscard]] Names compared_with(VariableId variable) const;
  /// Likewise within one term.
  void add_compared_with(VariableId variable, TermId id, Names& names) const;
  /// All the policy's texts that a term can stand for, through tables and lists too.
  [[nodiscard]] Names texts_of(TermId id) const;

 private:
  friend class Builder;

  std::span<const Variable> variables_;
  std::vector<Term> terms_;
  std::deque<Constant> constants_;
  ByName<const Constant*> named_;
  std::vector<Pattern> patterns_;
};

}  // namespace steward::expr
