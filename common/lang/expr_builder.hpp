#pragma once

// Checks the types of what the parser has read, and adds the terms to a Program. The first error is
// kept and later calls do nothing, so the parser need not test each step.

#include "lang/expr_program.hpp"

namespace steward::expr {

struct Operand {
  TermId term = 0;
  Type type = Type::kNumber;
  std::size_t column = 0;
  bool is_from_policy = false;
  std::vector<const Constant*> constants = {};  ///< If so, all that it can be.
};

class Builder {
 public:
  /// New captures are added to `captures` if `may_capture`.
  Builder(Program& program, Names& captures, bool may_capture);

  void refuse(std::size_t column, std::string why);
  [[nodiscard]] bool has_failed() const { return error_.has_value(); }
  Result<Expression> finish(const Operand& root);

  Operand constant(Constant value, std::size_t column);
  Operand list(const std::vector<Operand>& items, std::size_t column);
  Operand name(const std::string& word, std::size_t column);
  [[nodiscard]] bool is_variable(std::string_view word) const;
  /// `given(word)`, `changed(word)` or, with kVariable, `was(word)`.
  Operand question(Op op, const std::string& word, std::size_t column);

  Operand logic(Op op, const Operand& left, const Operand& right);
  Operand negation(const Operand& operand, std::size_t column);
  Operand choice(const Operand& condition, Operand yes, Operand no);
  Operand comparison(Op op, Operand left, Operand right, std::size_t column);
  Operand membership(Op op, const Operand& left, const Operand& right);
  Operand glob(const Operand& left, const Operand& right);
  Operand search(const Operand& left, const Operand& right);
  Operand minus(const Operand& operand, std::size_t column);
  Operand arithmetic(Op op, Operand left, Operand right, std::size_t column);
  Operand rounding(Op op, const Operand& operand, std::size_t column);
  Operand length(const Operand& operand, std::size_t column);
  Operand entry(const Operand& table, const Operand& key);
  void require(const Operand& operand, Type type);

 private:
  Operand add(Term term, std::size_t column);
  Operand combine(Op op, Type type, const Operand& left, const Operand& right);
  Operand refer_to(const Constant& value, std::size_t column);
  Operand items_of(const Operand& operand);
  [[nodiscard]] Term term_of(const Operand& operand) const;
  [[nodiscard]] const Constant* literal(const Operand& operand) const;
  [[nodiscard]] bool has_trait(const Operand& operand, Variable::Trait trait) const;
  [[nodiscard]] bool is_one_of_entries(const Operand& operand) const;
  [[nodiscard]] std::optional<VariableId> find_variable(std::string_view word) const;
  [[nodiscard]] Names variable_names() const;
  void adapt(Operand& operand, Type wanted);
  void unify(Operand& left, Operand& right, std::string_view verb, std::size_t column);
  Type common_type(const std::vector<const Constant*>& values, std::size_t column);

  Program& program_;
  Names& captures_;
  bool may_capture_;
  std::size_t first_term_;
  Axes all_axes_ = 0;
  std::optional<Error> error_;
};

}  // namespace steward::expr
