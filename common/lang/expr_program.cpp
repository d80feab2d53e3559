// What can be told of an expression without evaluating it.

#include "lang/expr_program.hpp"

namespace steward::expr {
namespace {

void add_texts(const Constant& value, Names& texts) {
  if (value.type() == Type::kText) texts.push_back(value.text());
  for (const Constant& item : value.items()) add_texts(item, texts);
}

}  // namespace

VariableSet Program::reads(TermId id) const {
  const Term& term = terms_[id];
  if (term.op == Op::kConstant || term.op == Op::kCapture) return 0;
  if (term.op < Op::kCapture) return VariableSet{1} << term.a;
  VariableSet found = reads(term.a);
  if (term.op == Op::kCount || term.op == Op::kEntry) found |= VariableSet{1} << term.b;
  if (term.op >= Op::kAnd) found |= reads(term.b);
  if (term.op == Op::kChoice) found |= reads(term.c);
  return found;
}

Names Program::compared_with(VariableId variable) const {
  Names names;
  for (TermId id = 0; id < terms_.size(); ++id) {
    if (terms_[id].type == Type::kBoolean && terms_[id].op > Op::kOr && terms_[id].op < Op::kChoice)
      add_compared_with(variable, id, names);
  }
  return sorted(std::move(names));
}

void Program::add_compared_with(VariableId variable, TermId id, Names& names) const {
  const Term& term = terms_[id];
  if (term.op <= Op::kCapture) return;
  const auto add = [&](TermId other) {
    const Constant* value = terms_[other].constant;
    if (value != nullptr && value->type() != Type::kTable) add_texts(*value, names);
  };
  if (term.op == Op::kCount && term.b == variable) add(term.a);
  if (term.op == Op::kEqual || term.op == Op::kNotEqual || term.op == Op::kIn ||
      term.op == Op::kNotIn) {
    for (const auto& [one, other] : {std::pair(term.a, term.b), std::pair(term.b, term.a)}) {
      const Term& leaf = terms_[one];
      if ((leaf.op == Op::kVariable || leaf.op == Op::kItems) && leaf.a == variable) add(other);
    }
  }
  add_compared_with(variable, term.a, names);
  if (term.op >= Op::kAnd) add_compared_with(variable, term.b, names);
  if (term.op == Op::kChoice) add_compared_with(variable, term.c, names);
}

Names Program::texts_of(TermId id) const {
  const Term& term = terms_[id];
  Names texts;
  if (term.constant != nullptr) add_texts(*term.constant, texts);
  if (term.op == Op::kLookup && terms_[term.a].constant != nullptr) return texts_of(term.a);
  if (term.op != Op::kChoice) return texts;
  for (const TermId branch : {term.a, term.b}) {
    for (std::string& text : texts_of(branch)) texts.push_back(std::move(text));
  }
  return texts;
}

bool Program::has_capture(TermId id) const {
  const Term& term = terms_[id];
  if (term.op <= Op::kCapture) return term.op == Op::kCapture;
  return has_capture(term.a) || (term.op >= Op::kAnd && has_capture(term.b)) ||
         (term.op == Op::kChoice && has_capture(term.c));
}

}  // namespace steward::expr
