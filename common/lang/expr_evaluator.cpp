#include "lang/expr_evaluator.hpp"

#include <re2/re2.h>

#include <cmath>
#include <limits>

namespace steward::expr {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t kLongestHole = 200;

double finite(double amount) { return std::isfinite(amount) ? amount : kMissing; }

}  // namespace

bool Evaluator::test(TermId id) {
  const Term& term = program_.term(id);
  switch (term.op) {
    case Op::kAnd:
      return test(term.a) && test(term.b);
    case Op::kOr:
      return test(term.a) || test(term.b);
    case Op::kNot:
      return !test(term.a);
    case Op::kChoice:
      return test(test(term.c) ? term.a : term.b);
    default:
      return any(term.axes, [&] { return test_once(term); });
  }
}

bool Evaluator::test_once(const Term& term) {
  switch (term.op) {
    case Op::kConstant:
      return term.amount != 0;
    case Op::kVariable:
      return variable(term) > 0;
    case Op::kGiven:
    case Op::kChanged:
      return facts_.is(term.op, term.a);
    case Op::kLookup: {
      const Constant* value = constant(&term - &program_.term(0));
      return value != nullptr && value->amount() != 0;
    }
    case Op::kMatches: {
      const Pattern& pattern = program_.pattern(term.b);
      return any_text(term.a, [&](std::string_view one) { return search(pattern, one); }) == true;
    }
    case Op::kIn:
    case Op::kNotIn:
      return is_among(term);
    case Op::kGlob:
      return fits_glob(term);
    default:
      return compare(term);
  }
}

bool Evaluator::compare(const Term& term) {
  if (program_.term(term.a).type == Type::kText) {
    const Text left = text(term.a);
    const Text right = text(term.b);
    return left && right &&
           (term.ignores_case ? same_word(*left, *right) : *left == *right) ==
               (term.op == Op::kEqual);
  }
  const double left = amount(term.a);
  const double right = amount(term.b);
  switch (term.op) {
    case Op::kLess:
      return left < right;
    case Op::kAtMost:
      return left <= right;
    case Op::kEqual:
      return left == right;
    case Op::kAtLeast:
      return left >= right;
    case Op::kMore:
      return left > right;
    default:
      return left < right || left > right;
  }
}

/// Whether a text, or any item of a list, passes. Nothing if it is missing.
template <typename Test>
std::optional<bool> Evaluator::any_text(TermId id, const Test& passes) {
  if (program_.term(id).type == Type::kText) {
    const Text one = text(id);
    return one ? std::optional<bool>(passes(*one)) : std::nullopt;
  }
  const Names* all = names(id);
  if (all == nullptr) return std::nullopt;
  return std::any_of(all->begin(), all->end(), passes);
}

bool Evaluator::is_among(const Term& term) {
  const bool wanted = term.op == Op::kIn;
  const Constant* among = constant(term.b);
  if (is_amount(program_.term(term.a).type)) {
    const double sought = amount(term.a);
    if (among == nullptr || std::isnan(sought)) return false;
    if (among->type() == Type::kTable)
      return (among->find(show_amount(Type::kNumber, sought)) != nullptr) == wanted;
    return std::any_of(among->items().begin(), among->items().end(),
                       [&](const Constant& item) { return item.amount() == sought; }) == wanted;
  }
  if (among != nullptr) {
    return any_text(term.a, [&](std::string_view one) {
             return among->find(one, term.ignores_case) != nullptr;
           }) == wanted;
  }
  const Names* list = names(term.b);
  if (list == nullptr) return false;
  if (program_.term(term.a).type == Type::kList) {
    // Both lists may be the user's, so one is not scanned for each item of the other.
    const Names ordered = sorted(*list);
    return any_text(term.a, [&](std::string_view one) {
             return std::binary_search(ordered.begin(), ordered.end(), one);
           }) == wanted;
  }
  return any_text(term.a, [&](std::string_view one) {
           return std::any_of(list->begin(), list->end(), [&](const std::string& item) {
             return term.ignores_case ? same_word(item, one) : item == one;
           });
         }) == wanted;
}

bool Evaluator::fits_glob(const Term& term) {
  const Constant* globs = constant(term.b);
  if (globs == nullptr) return false;
  return any_text(term.a, [&](std::string_view subject) {
           const auto fits = [&](const std::string& glob) {
             return matches_glob(glob, subject, term.ignores_case);
           };
           return globs->type() == Type::kList
                      ? std::any_of(globs->names().begin(), globs->names().end(), fits)
                      : fits(globs->text());
         }) == true;
}

bool Evaluator::search(const Pattern& pattern, std::string_view subject) {
  const re2::RE2& regex = *pattern.regex;
  const re2::StringPiece whole(subject.empty() ? "" : subject.data(), subject.size());
  std::vector<re2::StringPiece> groups(
      pattern.captures.empty() ? 0 : regex.NumberOfCapturingGroups() + 1);
  if (!regex.Match(whole, 0, whole.size(), re2::RE2::UNANCHORED, groups.data(),
                   static_cast<int>(groups.size()))) {
    return false;
  }
  for (const auto& [group, slot] : pattern.captures) {
    if (groups[group].data() == nullptr) continue;
    captures_[slot] = {groups[group].data(), groups[group].size()};
    captured_ |= 1U << slot;
  }
  return true;
}

void Evaluator::keep_captures() {
  if (captured_ == 0) return;
  Names copies(kMostCaptures);
  for (std::size_t slot = 0; slot < kMostCaptures; ++slot) {
    if ((captured_ >> slot & 1U) != 0) captures_[slot] = copies[slot] = captures_[slot];
  }
  kept_ = std::move(copies);
}

std::optional<bool> Evaluator::decide(const Expression& condition, VariableSet unknown) {
  if ((condition.reads & unknown) == 0) return test(condition.root);
  return decide(condition.root, unknown);
}

std::optional<bool> Evaluator::decide(TermId id, VariableSet unknown) {
  const Term& term = program_.term(id);
  if (term.op == Op::kNot) {
    const std::optional<bool> inner = decide(term.a, unknown);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  if (term.op == Op::kAnd || term.op == Op::kOr) {
    const bool settles = term.op == Op::kOr;
    const std::optional<bool> left = decide(term.a, unknown);
    if (left == settles) return settles;
    // The right may use a capture of the left, which is then not known either.
    if (!left && program_.has_capture(term.b)) return std::nullopt;
    const std::optional<bool> right = decide(term.b, unknown);
    return left || right == settles ? right : std::nullopt;
  }
  if ((program_.reads(id) & unknown) != 0) return std::nullopt;
  return test(id);
}

double Evaluator::amount(TermId id) {
  const Term& term = program_.term(id);
  if (term.op == Op::kConstant) return term.amount;
  if (term.type == Type::kBoolean) return test(id) ? 1 : 0;
  switch (term.op) {
    case Op::kVariable:
    case Op::kZeroIfAll:
    case Op::kCount:
      return variable(term);
    case Op::kCeil:
      return std::ceil(amount(term.a) - kRoundingError);
    case Op::kFloor:
      return std::floor(amount(term.a) + kRoundingError);
    case Op::kNegate:
      return -amount(term.a);
    case Op::kChoice:
      return amount(test(term.c) ? term.a : term.b);
    case Op::kLookup: {
      const Constant* value = constant(id);
      return value == nullptr ? kMissing : value->amount();
    }
    case Op::kLength: {
      if (program_.term(term.a).type == Type::kText) {
        const Text one = text(term.a);
        return one ? static_cast<double>(one->size()) : kMissing;
      }
      const Names* all = names(term.a);
      return all == nullptr ? kMissing : static_cast<double>(all->size());
    }
    default:
      return finite(calculate(term));
  }
}

double Evaluator::variable(const Term& term) {
  Facts* facts = facts_for(term);
  if (facts == nullptr) return kMissing;
  if (term.op == Op::kZeroIfAll && facts->is(term.op, term.a)) return 0;
  if (term.op != Op::kCount) return facts->amount(term.a, at(term));
  const Text item = text(term.a);
  return item ? facts->count(term.b, *item, at(term)) : kMissing;
}

double Evaluator::calculate(const Term& term) {
  const double left = amount(term.a);
  const double right = amount(term.b);
  if (std::isnan(left) || std::isnan(right)) return kMissing;
  switch (term.op) {
    case Op::kAdd:
      return left + right;
    case Op::kSubtract:
      return left - right;
    case Op::kMultiply:
      return left * right;
    case Op::kDivide:
      return right == 0 ? kMissing : left / right;
    case Op::kRemainder:
      return right == 0 ? kMissing : std::fmod(left, right);
    case Op::kMin:
      return std::min(left, right);
    default:
      return std::max(left, right);
  }
}

Evaluator::Text Evaluator::text(TermId id) {
  const Term& term = program_.term(id);
  if (term.op == Op::kVariable || term.op == Op::kEntry) {
    Facts* facts = facts_for(term);
    if (facts == nullptr) return std::nullopt;
    if (term.op == Op::kVariable) return facts->text(term.a, at(term));
    const Text key = text(term.a);
    return key ? Text(facts->entry(term.b, *key)) : std::nullopt;
  }
  if (term.op == Op::kChoice) return text(test(term.c) ? term.a : term.b);
  if (term.op == Op::kCapture)
    return (captured_ >> term.a & 1U) != 0 ? Text(captures_[term.a]) : std::nullopt;
  const Constant* value = constant(id);
  return value == nullptr ? std::nullopt : Text(value->text());
}

const Names* Evaluator::names(TermId id) {
  const Term& term = program_.term(id);
  if (term.op == Op::kVariable || term.op == Op::kItems)
    return facts_for(term) == nullptr ? nullptr : facts_for(term)->items(term.a, at(term));
  if (term.op == Op::kChoice) return names(test(term.c) ? term.a : term.b);
  const Constant* value = constant(id);
  return value == nullptr ? nullptr : &value->names();
}

/// Null if the value is missing, or is not the policy's.
const Constant* Evaluator::constant(TermId id) {
  const Term& term = program_.term(id);
  if (term.op == Op::kChoice) return constant(test(term.c) ? term.a : term.b);
  if (term.op != Op::kLookup) return term.constant;
  const Constant* table = constant(term.a);
  if (table == nullptr) return nullptr;
  if (program_.term(term.b).type == Type::kText) {
    const Text key = text(term.b);
    return key ? table->find(*key, term.ignores_case) : nullptr;
  }
  const double key = amount(term.b);
  return std::isnan(key) ? nullptr : table->find(show_amount(Type::kNumber, key));
}

std::optional<std::string> Evaluator::show(const Expression& expression) {
  if (expression.type == Type::kText) {
    const Text one = text(expression.root);
    return one ? std::optional<std::string>(*one) : std::nullopt;
  }
  if (expression.type == Type::kList) {
    const Names* all = names(expression.root);
    return all == nullptr ? std::nullopt : std::optional(join(*all));
  }
  const double value = amount(expression.root);
  return std::isnan(value) ? std::nullopt : std::optional(show_amount(expression.type, value));
}

std::string Evaluator::message(const Template& words) {
  std::string line;
  for (const Template::Piece& piece : words.pieces) {
    line += piece.text;
    if (!piece.hole) continue;
    const Term& term = program_.term(piece.hole->root);
    const bool is_all_entries = term.op == Op::kVariable && term.type == Type::kText &&
                                (term.axes & ~selection_.fixed) != 0 &&
                                (program_.variable(term.a).traits & Variable::kEntryHasItems) == 0;
    line += printable(
        is_all_entries ? join(*facts_.items(term.a, selection_)) : show(*piece.hole).value_or("?"),
        kLongestHole);
  }
  // The site may have folded its words over several lines.
  std::replace(line.begin(), line.end(), '\n', ' ');
  return printable(line, kLongestResult);
}

std::optional<std::string> Evaluator::fill(
    const Template& value, const std::function<void(const Expression&, std::string&)>& adjust) {
  std::string result;
  for (const Template::Piece& piece : value.pieces) {
    result += piece.text;
    if (piece.hole) {
      std::optional<std::string> hole = show(*piece.hole);
      if (!hole) return std::nullopt;
      adjust(*piece.hole, *hole);
      result += *hole;
    }
    if (result.size() > kLongestResult) result.resize(kLongestResult + 1);
  }
  return result;
}

}  // namespace steward::expr
