// The names in rules, against the cluster's. A rule that sets an unknown one makes every job fail
// that it touches; one that only tests for it just never matches.

#include "lang/filter.hpp"
#include "policy/rules.hpp"
#include "review/review.hpp"
#include "rules/job_lists.hpp"

namespace steward {
namespace {

constexpr FieldSet kCheckedFields{JobField::kPartition,  JobField::kClass,    JobField::kQos,
                                  JobField::kLicenses,   JobField::kNodelist, JobField::kExclude,
                                  JobField::kConstraint, JobField::kPrefer};

class NameCheck {
 public:
  NameCheck(const Site& site, const Records& records)
      : site_(site), records_(records), program_(site.policy->rules->program) {
    for (const Qos& qos : records.all_qos()) qos_.push_back(qos.name);
  }

  void check(const Rule& rule) {
    for (const FieldChange& change : rule.changes) {
      const expr::Expression* hole = change.computed ? change.computed->only_hole() : nullptr;
      const bool is_set = change.action != FieldChange::Action::kRemove;
      for (const std::string& value :
           hole != nullptr ? program_.texts_of(hole->root) : Names{change.literal.text})
        tell(rule, change.field(), value, is_set);
    }
    if (rule.when) check(rule, *rule.when);
    for (const Choice& choice : rule.choices) {
      for (const Candidate& candidate : choice.candidates) {
        tell(rule, choice.field, candidate.name, false);
        check(rule, candidate.when);
      }
    }
    const FieldSet read = rule.reads - kUserFields;
    const FieldSet others = read - FieldSet{JobField::kUpdating};
    if (read != others && !others.empty() && (others - fields_with(kIsFixed)).empty() &&
        rule.writes.empty()) {
      findings.warnings.push_back(
          text("{}: rule {} applies to no update, since none changes {}; add a field that one does "
               "change, as in 'changed(time)'",
               rule.place, rule.name, join(names_of(others), " or ")));
    }
  }

  Findings findings;

 private:
  void check(const Rule& rule, const expr::Expression& condition) {
    for (const JobField field : (FieldSet(condition.reads) & kCheckedFields).fields()) {
      Names values;
      program_.add_compared_with(static_cast<expr::VariableId>(field), condition.root, values);
      for (const std::string& value : values) tell(rule, field, value, false);
    }
  }

  void tell(const Rule& rule, JobField field, const std::string& value, bool is_set) {
    if (value.empty() || !kCheckedFields.has(field)) return;
    const std::optional<std::string> unknown = unknown_in(field, value, is_set);
    if (!unknown) return;
    const bool may_come = site_.cluster->has_dynamic_nodes() &&
                          (field == JobField::kNodelist || field == JobField::kExclude);
    add_once(is_set && !rule.is_audit && !may_come ? findings.errors : findings.warnings,
             text("{}: rule {} {} {}, but {}", rule.place, rule.name,
                  is_set ? "would give jobs the" : "names the", name_of(field), *unknown));
  }

  [[nodiscard]] std::optional<std::string> unknown_in(JobField field, const std::string& value,
                                                      bool is_set) const {
    if (field == JobField::kConstraint || field == JobField::kPrefer) {
      const Result<Filter> filter = evaluate_filter(site_.catalog, value, FilterUse::kJob);
      return filter ? std::nullopt : std::optional(filter.error().message);
    }
    if (field == JobField::kNodelist || field == JobField::kExclude) {
      const Result<NodeSet> nodes = site_.nodes().resolve(value);
      return nodes ? std::nullopt : std::optional(nodes.error().message);
    }
    const auto lacks = [](std::string_view kind, const std::string& name, const Names& known) {
      return text("there is no {} {}{}", kind, printable(name), suggestion(name, known));
    };
    if (field == JobField::kLicenses) {
      for (const auto& license : licenses_of(value)) {
        if (records_.has_license(license.first) == false)
          return lacks("licence", license.first, {});
      }
      return std::nullopt;
    }
    for (const std::string& name : split_list(value)) {
      if (field == JobField::kQos && !qos_.empty() && !has(qos_, lower(name)))
        return lacks("QOS", name, qos_);
      if (field != JobField::kQos && (is_set || !expr::is_glob(name)) && !is_partition(name))
        return lacks(name_of(field), name, partition_names());
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_partition(const std::string& name) const {
    return site_.cluster->find_partition(name) != nullptr || site_.managed_named(name) != nullptr ||
           site_.policy->class_named(name) != nullptr;
  }

  [[nodiscard]] Names partition_names() const {
    Names names;
    for (const Partition& partition : site_.cluster->partitions()) names.push_back(partition.name);
    return names;
  }

  const Site& site_;
  const Records& records_;
  const expr::Program& program_;
  Names qos_;  ///< Empty if they are not known.
};

}  // namespace

Findings review_names(const Site& site, const Records& records) {
  if (!site.policy->rules) return {};
  NameCheck names(site, records);
  for (const auto* rules : {&site.policy->rules->changing, &site.policy->rules->checking}) {
    for (const Rule& rule : *rules) names.check(rule);
  }
  return std::move(names.findings);
}

}  // namespace steward
