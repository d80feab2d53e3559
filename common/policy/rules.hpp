#pragma once

// The policy's `rules`, `values` and `exempt`, compiled.

#include "lang/job_fields.hpp"

namespace steward {

class Field;

inline constexpr std::size_t kMostRules = 2000;
inline constexpr std::size_t kMostCandidates = 256;
inline constexpr std::size_t kMostTableEntries = 10'000;  ///< Of all tables together.

/// One field of a `default`, `set`, `unset`, `add` or `remove`.
struct FieldChange {
  enum class Action { kUnset, kSet, kDefault, kAdd, kRemove };
  Action action = Action::kSet;
  FieldValue literal;
  std::optional<expr::Template> computed;  ///< In place of the literal's value.

  [[nodiscard]] JobField field() const { return literal.field; }
};

struct Candidate {
  std::string name;  ///< Or a glob, for partitions.
  expr::Expression when;
  std::string when_text;
};

/// One field of a `choose`.
struct Choice {
  JobField field = JobField::kQos;
  std::vector<Candidate> candidates;
};

struct Rule {
  std::optional<expr::Expression> when;
  FieldSet reads;  ///< To decide and to compute; its messages do not count.
  FieldSet writes;
  FieldSet inputs;  ///< What its actions depend on.
  bool is_audit = false;
  bool has_holes = false;
  bool is_cap = false;  ///< It sets the very size that its condition tests.
  std::vector<FieldChange> changes;
  std::vector<Choice> choices;
  std::optional<expr::Template> refusal;
  std::optional<expr::Template> warning;
  std::string name;
  std::string place;
  std::string when_text;
};

struct RuleSet {
  expr::Program program{job_variables()};
  std::optional<expr::Expression> exempt;
  std::vector<Rule> changing;  ///< These run before routing,
  std::vector<Rule> checking;  ///< and these after it. They only refuse or warn.
  FieldSet uses;               ///< All that any rule reads, writes or prints.
  FieldSet writes;
  bool needs_user = false;  ///< No job can be judged without the user's name and groups.
  bool has_audits = false;

  [[nodiscard]] const Rule* find(std::string_view name) const;
};

/// The field that an entry's key names. It is refused unless it is among `allowed`.
std::optional<JobField> read_field_name(const Field& entry, std::string_view name, FieldSet allowed,
                                        std::string_view verb);
/// One value, or a list of them joined as the field wants.
std::string read_field_text(const Field& entry, JobField field);

}  // namespace steward
