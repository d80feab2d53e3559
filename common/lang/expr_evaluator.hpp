#pragma once

// Evaluates a Program's expressions. Nothing fails: an amount that is missing, such as a table's
// entry or a quotient by zero, is NaN, and makes its comparison false. Each term is visited at most
// once for each entry of its axes, and a test allocates nothing unless a pattern captures.

#include <array>
#include <bit>
#include <functional>

#include "lang/expr_program.hpp"

namespace steward::expr {

/// Binary fractions are off by less than this, which rounding must not take for a part of one.
inline constexpr double kRoundingError = 1e-7;

/// Which entry of each axis is being looked at. An axis that is not fixed stands at its first.
struct Selection {
  Axes fixed = 0;
  std::array<std::uint16_t, kMostAxes> entry{};
};

/// The variables' values. What they refer to must last until the evaluator is next told to
/// `forget_captures` or `keep_captures`.
class Facts {
 public:
  virtual double amount(VariableId id, const Selection& at) = 0;  ///< Booleans too.

  // The rest are asked only about variables that have such a type, trait or axis.
  virtual std::string_view text(VariableId /*id*/, const Selection& /*at*/) { return {}; }
  virtual const Names* items(VariableId /*id*/, const Selection& /*at*/) { return nullptr; }
  virtual double count(VariableId /*id*/, std::string_view /*item*/, const Selection& /*at*/) {
    return 0;
  }
  virtual std::string_view entry(VariableId /*id*/, std::string_view /*key*/) { return {}; }
  /// For `was()`. Null if there was nothing before, which makes its value missing.
  virtual Facts* earlier() { return nullptr; }
  /// Answers kGiven, kChanged and kZeroIfAll.
  virtual bool is(Op /*question*/, VariableId /*id*/) { return false; }
  /// One or more.
  virtual std::size_t entries(std::size_t /*axis*/) { return 1; }

 protected:
  ~Facts() = default;
};

class Evaluator {
 public:
  Evaluator(const Program& program, Facts& facts) : program_(program), facts_(facts) {}

  /// A comparison holds if it does for any entry of the axes that are not fixed.
  bool holds(const Expression& condition) { return test(condition.root); }
  /// Nothing if the answer depends on a variable that is not known.
  std::optional<bool> decide(const Expression& condition, VariableSet unknown);
  double amount(const Expression& expression) { return amount(expression.root); }
  /// Any value as text; nothing if it is missing. A list's items are joined by commas.
  std::optional<std::string> show(const Expression& expression);

  /// For a person: one line, in which holes are cut short and a missing one is `?`.
  std::string message(const Template& words);
  /// For a field. `adjust` sees each hole's text first. Nothing if a hole is missing; the result is
  /// cut just past kLongestResult.
  std::optional<std::string> fill(
      const Template& value, const std::function<void(const Expression&, std::string&)>& adjust);

  /// Calls `visit` with the axes fixed at each combination of their entries, until it says true.
  template <typename Visit>
  bool any(Axes axes, const Visit& visit) {
    axes &= ~selection_.fixed;
    if (axes == 0) return visit();
    const int axis = std::countr_zero(axes);
    const std::size_t entries = facts_.entries(axis);
    selection_.fixed |= 1U << axis;
    bool is_found = false;
    for (std::size_t i = 0; i < entries && !is_found; ++i) {
      selection_.entry[axis] = static_cast<std::uint16_t>(i);
      is_found = any(axes, visit);
    }
    selection_.fixed &= ~(1U << axis);
    selection_.entry[axis] = 0;
    return is_found;
  }
  Selection& selection() { return selection_; }

  void forget_captures() { captured_ = 0; }
  /// Copies the captures, so that the text they came from may change.
  void keep_captures();

 private:
  using Text = std::optional<std::string_view>;

  Facts* facts_for(const Term& term) { return term.c == 0 ? &facts_ : facts_.earlier(); }
  [[nodiscard]] Selection at(const Term& term) const {
    return term.c == 0 ? selection_ : Selection();
  }
  double variable(const Term& term);
  bool test(TermId id);
  bool test_once(const Term& term);
  bool compare(const Term& term);
  bool is_among(const Term& term);
  bool fits_glob(const Term& term);
  bool search(const Pattern& pattern, std::string_view subject);
  std::optional<bool> decide(TermId id, VariableSet unknown);
  double amount(TermId id);
  double calculate(const Term& term);
  Text text(TermId id);
  const Names* names(TermId id);
  const Constant* constant(TermId id);
  template <typename Test>
  std::optional<bool> any_text(TermId id, const Test& passes);

  const Program& program_;
  Facts& facts_;
  Selection selection_;
  unsigned captured_ = 0;  ///< A bit for each capture that is set.
  std::array<std::string_view, kMostCaptures> captures_;
  Names kept_;
};

}  // namespace steward::expr
