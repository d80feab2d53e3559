#include "lang/expr_builder.hpp"

#include <re2/re2.h>

#include "base/units.hpp"

namespace steward::expr {
namespace {

constexpr std::int64_t kPatternMemory = 256 << 10;

bool is_zero(const Constant& value) { return value.type() == Type::kNumber && value.amount() == 0; }

std::string_view unit_advice(Type a, Type b) {
  const auto are = [&](Type x, Type y) { return (a == x && b == y) || (a == y && b == x); };
  if (are(Type::kTime, Type::kNumber)) return "; give the number a unit, such as 30m or 4h";
  if (are(Type::kSize, Type::kNumber)) return "; give the number a unit, such as 512M or 64G";
  if (are(Type::kTime, Type::kSize)) return "; times are like 30m and 4h, sizes like 512M and 4G";
  if (are(Type::kText, Type::kList)) return "; use 'in' to look for an item of a list";
  return "";
}

/// On bytes, and with `.` for any byte, so that no odd character in a name slips past a pattern.
std::shared_ptr<const re2::RE2> regex_of(const std::string& pattern) {
  re2::RE2::Options options;
  options.set_log_errors(false);
  options.set_encoding(re2::RE2::Options::EncodingLatin1);
  options.set_dot_nl(true);
  options.set_max_mem(kPatternMemory);
  return std::make_shared<const re2::RE2>(pattern, options);
}

}  // namespace

Builder::Builder(Program& program, Names& captures, bool may_capture)
    : program_(program),
      captures_(captures),
      may_capture_(may_capture),
      first_term_(program.terms_.size()) {}

void Builder::refuse(std::size_t column, std::string why) {
  if (!error_) error_ = Error{std::move(why), std::max<std::size_t>(column, 1)};
}

Result<Expression> Builder::finish(const Operand& root) {
  if (root.type == Type::kTable) refuse(root.column, "a table needs a key, as in table[partition]");
  if (error_) return Failure(*error_);
  return Expression{root.term, root.type, all_axes_, root.is_from_policy,
                    program_.reads(root.term)};
}

Operand Builder::add(Term term, std::size_t column) {
  std::vector<Term>& terms = program_.terms_;
  if (terms.size() - first_term_ >= kMostTerms)
    refuse(column, text("an expression has at most {} terms; use a list or a table", kMostTerms));
  if (terms.size() >= kMostTermsInAll)
    refuse(column, text("a policy's expressions have at most {} terms in all", kMostTermsInAll));
  if (error_) return {};
  const auto axes_of = [&](TermId id) {
    return terms[id].type == Type::kBoolean ? 0 : terms[id].axes;
  };
  if (term.op >= Op::kNot) term.axes |= axes_of(term.a);
  if (term.op >= Op::kAnd) term.axes |= axes_of(term.b);
  all_axes_ |= term.axes;
  terms.push_back(term);
  return {static_cast<TermId>(terms.size() - 1), term.type, column};
}

Operand Builder::combine(Op op, Type type, const Operand& left, const Operand& right) {
  const bool ignores_case =
      has_trait(left, Variable::kLowerCase) || has_trait(right, Variable::kLowerCase);
  return add({op, type, ignores_case, 0, left.term, right.term}, left.column);
}

Term Builder::term_of(const Operand& operand) const {
  return error_ ? Term() : program_.terms_[operand.term];
}

const Constant* Builder::literal(const Operand& operand) const { return term_of(operand).constant; }

bool Builder::has_trait(const Operand& operand, Variable::Trait trait) const {
  const Term term = term_of(operand);
  return term.op == Op::kVariable && (program_.variables_[term.a].traits & trait) != 0;
}

Operand Builder::refer_to(const Constant& value, std::size_t column) {
  Operand operand =
      add({.type = value.type(), .amount = value.amount(), .constant = &value}, column);
  operand.is_from_policy = true;
  operand.constants = {&value};
  return operand;
}

Operand Builder::constant(Constant value, std::size_t column) {
  return refer_to(program_.constants_.emplace_back(std::move(value)), column);
}

Operand Builder::list(const std::vector<Operand>& items, std::size_t column) {
  std::vector<Constant> values;
  for (const Operand& item : items) {
    const Constant* value = literal(item);
    if (value == nullptr || value->type() > Type::kText) {
      refuse(item.column, "a list holds only single constants; join other tests with 'or'");
      return {};
    }
    values.push_back(*value);
  }
  return constant(Constant::list(std::move(values)), column);
}

std::optional<VariableId> Builder::find_variable(std::string_view word) const {
  for (std::size_t id = 0; id < program_.variables_.size(); ++id) {
    if (program_.variables_[id].name == word) return static_cast<VariableId>(id);
  }
  return std::nullopt;
}

bool Builder::is_variable(std::string_view word) const {
  return find_variable(word) && !program_.named_.contains(word);
}

/// Such as `partition`, which stands for each of a job's partitions in turn.
bool Builder::is_one_of_entries(const Operand& operand) const {
  return term_of(operand).axes != 0 && !has_trait(operand, Variable::kEntryHasItems);
}

Names Builder::variable_names() const {
  Names names;
  for (const Variable& variable : program_.variables_) names.emplace_back(variable.name);
  return names;
}

Operand Builder::name(const std::string& word, std::size_t column) {
  if (const auto found = std::find(captures_.begin(), captures_.end(), word);
      found != captures_.end()) {
    const auto slot = static_cast<TermId>(found - captures_.begin());
    return add({.op = Op::kCapture, .type = Type::kText, .a = slot}, column);
  }
  if (const auto* value = lookup(program_.named_, word)) return refer_to(**value, column);
  if (const auto id = find_variable(word)) {
    const Variable& variable = program_.variables_[*id];
    return add({.op = Op::kVariable, .type = variable.type, .axes = variable.axis, .a = *id},
               column);
  }
  Names known = captures_;
  for (const auto& named : program_.named_) known.push_back(named.first);
  known = sorted(std::move(known));
  for (std::string& variable : variable_names()) known.push_back(std::move(variable));
  const std::string near = suggestion(word, known);
  refuse(column, text("unknown field{} '{}'{}", may_capture_ ? "" : " or capture", printable(word),
                      near.empty() ? "; if it is text, put it in quotes" : near));
  return {};
}

Operand Builder::question(Op op, const std::string& word, std::size_t column) {
  const auto id = find_variable(word);
  if (id && (program_.variables_[*id].traits & Variable::kIsNoOption) != 0)
    refuse(column, text("{} is no option of a job, and is never given or changed here", word));
  if (!id)
    refuse(column,
           text("unknown field '{}'{}", printable(word), suggestion(word, variable_names())));
  const Type type = op == Op::kVariable && id ? program_.variables_[*id].type : Type::kBoolean;
  return add({.op = op, .type = type, .a = id.value_or(0), .c = op == Op::kVariable ? 1U : 0U},
             column);
}

void Builder::require(const Operand& operand, Type type) {
  if (operand.type != type)
    refuse(operand.column, text("expected {}, not {}", describe(type), describe(operand.type)));
}

/// A plain 0 needs no unit, and Slurm's forms of a time may stand in quotes.
void Builder::adapt(Operand& operand, Type wanted) {
  const Constant* value = literal(operand);
  if (value == nullptr || operand.type == wanted) return;
  if (is_amount(wanted) && is_zero(*value)) {
    operand = constant(Constant::of_amount(wanted, 0, "0"), operand.column);
  } else if (wanted == Type::kTime && operand.type == Type::kText) {
    const Result<Minutes> time = parse_time(value->text());
    if (!time) return refuse(operand.column, time.error().message);
    operand = constant(Constant::of_amount(wanted, time->count(), value->text()), operand.column);
  }
}

void Builder::unify(Operand& left, Operand& right, std::string_view verb, std::size_t column) {
  adapt(right, left.type);
  adapt(left, right.type);
  if (left.type == right.type) return;
  refuse(column, text("cannot {} {} with {}{}", verb, describe(left.type), describe(right.type),
                      unit_advice(left.type, right.type)));
}

Operand Builder::logic(Op op, const Operand& left, const Operand& right) {
  require(left, Type::kBoolean);
  require(right, Type::kBoolean);
  return combine(op, Type::kBoolean, left, right);
}

Operand Builder::negation(const Operand& operand, std::size_t column) {
  require(operand, Type::kBoolean);
  return add({.op = Op::kNot, .type = Type::kBoolean, .a = operand.term}, column);
}

Operand Builder::choice(const Operand& condition, Operand yes, Operand no) {
  require(condition, Type::kBoolean);
  unify(yes, no, "pair", no.column);
  Operand result =
      add({Op::kChoice, yes.type, false, 0, yes.term, no.term, condition.term}, condition.column);
  result.is_from_policy = yes.is_from_policy && no.is_from_policy;
  result.constants = std::move(yes.constants);
  result.constants.insert(result.constants.end(), no.constants.begin(), no.constants.end());
  return result;
}

Operand Builder::comparison(Op op, Operand left, Operand right, std::size_t column) {
  unify(left, right, "compare", column);
  const bool is_equality = op == Op::kEqual || op == Op::kNotEqual;
  if (!is_amount(left.type) && (!is_equality || left.type > Type::kText)) {
    refuse(column, text("cannot {} {}", is_equality ? "compare" : "order", describe(left.type)) +
                       (left.type == Type::kList ? "; use 'in' or len()" : ""));
  }
  for (const auto& [variable, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    if (has_trait(*variable, Variable::kZeroMeansAll) && literal(*other) != nullptr &&
        literal(*other)->amount() == 0) {
      program_.terms_[variable->term].op = Op::kZeroIfAll;
    }
  }
  return combine(op, Type::kBoolean, left, right);
}

Operand Builder::items_of(const Operand& operand) {
  if (!has_trait(operand, Variable::kHasItems)) return operand;
  const Term term = term_of(operand);
  const Axes axes = is_one_of_entries(operand) ? 0 : term.axes;
  return add({.op = Op::kItems, .type = Type::kList, .axes = axes, .a = term.a, .c = term.c},
             operand.column);
}

Operand Builder::membership(Op op, const Operand& left, const Operand& right) {
  // `"gpu" in partition` is a test of each entry, like any other.
  if (left.type == Type::kText && has_trait(right, Variable::kHasItems) &&
      is_one_of_entries(right)) {
    const Operand is_equal = combine(Op::kEqual, Type::kBoolean, left, right);
    return op == Op::kIn ? is_equal : negation(is_equal, left.column);
  }
  const Operand among = items_of(right);
  if (among.type < Type::kList) {
    refuse(right.column, text("'in' takes a list or a table, not {}{}", describe(right.type),
                              right.type == Type::kText ? "; search text with ~ or matches" : ""));
  }
  if (left.type == Type::kBoolean || left.type == Type::kTable ||
      (is_amount(left.type) && !among.is_from_policy) ||
      (is_amount(left.type) && among.type == Type::kTable && left.type != Type::kNumber)) {
    refuse(left.column, text("cannot look for {} there", describe(left.type)));
  }
  for (const Constant* list : among.constants) {
    if (!is_amount(left.type) || list->type() != Type::kList) continue;
    for (const Constant& item : list->items()) {
      if (item.type() == left.type || is_zero(item)) continue;
      refuse(right.column, text("the list has '{}', which is not {}", printable(item.text()),
                                describe(left.type)));
    }
  }
  return combine(op, Type::kBoolean, is_one_of_entries(left) ? left : items_of(left), among);
}

Operand Builder::glob(const Operand& left, const Operand& right) {
  if (left.type != Type::kList) require(left, Type::kText);
  if (right.type != Type::kList) require(right, Type::kText);
  if (!right.is_from_policy)
    refuse(right.column, "a glob must be written in the policy, and cannot come from the job");
  Operand whole = combine(Op::kGlob, Type::kBoolean, left, right);
  if (!has_trait(left, Variable::kHasItems) || is_one_of_entries(left)) return whole;
  return logic(Op::kOr, whole, combine(Op::kGlob, Type::kBoolean, items_of(left), right));
}

Operand Builder::search(const Operand& left, const Operand& right) {
  if (left.type != Type::kList) require(left, Type::kText);
  if (literal(right) == nullptr || right.type != Type::kText)
    refuse(right.column, "a pattern must be text in quotes, or the name of such a value");
  if (program_.patterns_.size() >= kMostPatterns)
    refuse(right.column, text("a policy has at most {} patterns", kMostPatterns));
  if (error_) return {};
  Pattern pattern{regex_of(literal(right)->text()), {}};
  if (!pattern.regex->ok()) {
    refuse(right.column, "bad pattern: " + printable(pattern.regex->error()));
    return {};
  }
  for (const auto& [name, group] : pattern.regex->NamedCapturingGroups()) {
    if (!may_capture_) break;
    add_once(captures_, name);
    pattern.captures.emplace_back(
        group, std::find(captures_.begin(), captures_.end(), name) - captures_.begin());
  }
  if (captures_.size() > kMostCaptures)
    refuse(right.column, text("a rule has at most {} named captures", kMostCaptures));
  program_.patterns_.push_back(std::move(pattern));
  const auto index = static_cast<TermId>(program_.patterns_.size() - 1);
  return add({.op = Op::kMatches, .type = Type::kBoolean, .a = left.term, .b = index}, left.column);
}

Operand Builder::minus(const Operand& operand, std::size_t column) {
  if (!is_amount(operand.type)) require(operand, Type::kNumber);
  if (const Constant* value = literal(operand))
    return constant(Constant::of_amount(operand.type, -value->amount(), "-" + value->text()),
                    column);
  return add({.op = Op::kNegate, .type = operand.type, .a = operand.term}, column);
}

Operand Builder::arithmetic(Op op, Operand left, Operand right, std::size_t column) {
  for (const Operand* operand : {&left, &right}) {
    if (is_amount(operand->type)) continue;
    refuse(operand->column, text("cannot calculate with {}", describe(operand->type)));
  }
  const bool scales = op == Op::kMultiply || op == Op::kDivide;
  if (scales && right.type == Type::kNumber) return combine(op, left.type, left, right);
  if (op == Op::kMultiply && left.type == Type::kNumber)
    return combine(op, right.type, left, right);
  if (op == Op::kMultiply)
    refuse(column, text("cannot multiply {} by {}", describe(left.type), describe(right.type)));
  unify(left, right, "combine", column);
  return combine(op, op == Op::kDivide ? Type::kNumber : left.type, left, right);
}

Operand Builder::rounding(Op op, const Operand& operand, std::size_t column) {
  if (!is_amount(operand.type)) require(operand, Type::kNumber);
  return add({.op = op, .type = operand.type, .a = operand.term}, column);
}

Operand Builder::length(const Operand& operand, std::size_t column) {
  if (operand.type < Type::kText)
    refuse(operand.column, text("len takes text or a list, not {}", describe(operand.type)));
  return add({.op = Op::kLength, .type = Type::kNumber, .a = items_of(operand).term}, column);
}

/// Beside text, a value that merely looks like an amount is text too.
Type Builder::common_type(const std::vector<const Constant*>& values, std::size_t column) {
  const Constant* typical = values.front();
  for (const Constant* value : values) {
    if (is_zero(*typical) || value->type() == Type::kText) typical = value;
  }
  const Type type = typical->type();
  for (const Constant* value : values) {
    if (value->type() == type || (is_amount(type) && is_zero(*value)) ||
        (type == Type::kText && value->type() < Type::kText)) {
      continue;
    }
    refuse(column, text("the table mixes {} with {}{}", describe(type), describe(value->type()),
                        is_amount(type) ? unit_advice(type, value->type()) : ""));
  }
  return type;
}

Operand Builder::entry(const Operand& table, const Operand& key) {
  const bool has_counts = has_trait(table, Variable::kHasCounts);
  if (has_counts || has_trait(table, Variable::kHasTexts)) {
    require(key, Type::kText);
    const Term variable = term_of(table);
    return add({has_counts ? Op::kCount : Op::kEntry, has_counts ? Type::kNumber : Type::kText,
                false, variable.axes, key.term, variable.a, variable.c},
               table.column);
  }
  require(table, Type::kTable);
  if (key.type != Type::kText && key.type != Type::kNumber)
    refuse(key.column, text("a key is text or a number, not {}", describe(key.type)));
  if (error_) return {};
  const Constant* fixed = literal(key);
  const std::string name = fixed == nullptr            ? ""
                           : key.type == Type::kNumber ? show_amount(key.type, fixed->amount())
                                                       : fixed->text();
  std::vector<const Constant*> values;
  for (const Constant* candidate : table.constants) {
    if (fixed == nullptr) {
      for (const Constant& value : candidate->items()) values.push_back(&value);
    } else if (const Constant* value = candidate->find(name)) {
      values.push_back(value);
    }
  }
  if (values.empty()) {
    refuse(key.column, fixed == nullptr ? "the table is empty"
                                        : text("the table has no entry '{}'{}", printable(name),
                                               suggestion(name, table.constants.front()->names())));
    return {};
  }
  Operand result = combine(Op::kLookup, common_type(values, table.column), table, key);
  result.is_from_policy = true;
  result.constants = std::move(values);
  return result;
}

}  // namespace steward::expr
