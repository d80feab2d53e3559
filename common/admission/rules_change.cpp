// The actions that change a job: unset, set, default and add.

#include <cmath>

#include "admission/job_changes.hpp"
#include "admission/rules.hpp"

namespace steward {
namespace {

using Action = FieldChange::Action;

/// Slurm splits these at commas, or reads operators in them.
constexpr FieldSet kNameFields{JobField::kAccount,  JobField::kQos,         JobField::kPartition,
                               JobField::kClass,    JobField::kGpuType,     JobField::kConstraint,
                               JobField::kLicenses, JobField::kReservation, JobField::kNodelist,
                               JobField::kExclude,  JobField::kMailUser};
constexpr FieldSet kFileFields{JobField::kOutput, JobField::kError};
constexpr FieldSet kLookedUp{JobField::kAccount,     JobField::kNodelist, JobField::kExclude,
                             JobField::kReservation, JobField::kNodes,    JobField::kMaxNodes};
/// All that Slurm lets a user update once the job has started.
constexpr FieldSet kLiveFields{JobField::kTime,  JobField::kName,    JobField::kComment,
                               JobField::kWckey, JobField::kRequeue, JobField::kMailUser};

bool is_plain_name(std::string_view name) {
  return !name.starts_with('-') && std::all_of(name.begin(), name.end(), [](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           has(std::string_view("_-.+@"), c);
  });
}

/// In a file's name Slurm fills in `%j` and its like, unless the name has a backslash.
std::string literal_in_file_name(std::string_view words) {
  std::string escaped;
  for (const char c : words) escaped.append(c == '%' ? 2 : 1, c == '\\' ? '_' : c);
  return escaped;
}

Edit edit_of(JobField field) {
  if (field == JobField::kPartition || field == JobField::kClass) return Edit::kPartition;
  if (field == JobField::kTime) return Edit::kTime;
  if (field == JobField::kQos) return Edit::kQos;
  if (field == JobField::kNodelist) return Edit::kNodelist;
  if (field == JobField::kConstraint) return Edit::kFeatures;
  const bool is_other = text_member(field) != nullptr || field == JobField::kRequeue;
  return is_other ? Edit::kOthers : Edit::kResources;
}

}  // namespace

void RuleRun::run_changing(const Rule& rule) {
  pick_entries(rule);
  evaluator_.keep_captures();
  const bool wants_details = request_.wants_trace || request_.wants_details || is_audit(rule);
  std::map<JobField, std::string> was;
  if (wants_details) {
    for (const JobField field : rule.writes.fields()) was[field] = facts_.show(field);
  }
  const auto saved = is_audit(rule) ? std::make_unique<std::tuple<Job, bool, FieldSet>>(
                                          job_, has_account_, unknown_)
                                    : nullptr;
  const Result<FieldSet> changed = act(rule);
  if (!changed) {
    refuse(rule, changed.error().message);
  } else {
    if (admission_.rules.empty()) admission_.rules.reserve(8);
    RuleOutcome& outcome = admission_.rules.emplace_back();
    outcome = {&rule, changed->empty() ? Kind::kMatched : Kind::kChanged, is_audit(rule), *changed};
    for (const auto& [field, before] : was) {
      if (!changed->has(field)) continue;
      const std::string after = facts_.show(field);
      const auto quoted = [](const std::string& value) {
        return value.empty() ? "none" : printable(value);
      };
      outcome.detail += text("{}{}{} to {}", outcome.detail.empty() ? "" : ", ", name_of(field),
                             before == after ? "" : " from " + quoted(before), quoted(after));
    }
    if (changed->has(JobField::kPartition)) evaluator_.selection() = {};
    if (rule.warning && !changed->empty()) warn(rule, evaluator_.message(*rule.warning));
  }
  if (saved) {
    std::tie(job_, has_account_, unknown_) = std::move(*saved);
    note_change(JobField::kPartition);
  } else if (changed && !changed->empty()) {
    admission_.changed |= *changed;
    for (expr::VariableSet rest = changed->bits; rest != 0; rest &= rest - 1)
      admission_.edits.add(edit_of(static_cast<JobField>(std::countr_zero(rest))));
    if (changed->has(JobField::kConstraint)) admission_.edits.add(Edit::kPrefer);
    if (request_.before != nullptr) note_touched();
  }
}

/// Where the job has several values, the actions see the first that passes the whole condition.
void RuleRun::pick_entries(const Rule& rule) {
  const bool wants_shortest = rule.inputs.has(JobField::kPartitionMaxTime);
  const expr::Axes axes =
      (rule.when ? rule.when->axes : 0) | (wants_shortest ? axis_bit(kPartitionAxis) : 0);
  if (axes == 0 || !rule.has_holes) return;
  std::optional<std::pair<double, expr::Selection>> best;
  evaluator_.any(axes, [&] {
    if (rule.when && !evaluator_.holds(*rule.when)) return false;
    const double limit =
        wants_shortest ? facts_.amount(static_cast<expr::VariableId>(JobField::kPartitionMaxTime),
                                       evaluator_.selection())
                       : 0;
    if (!best || limit < best->first) best = {limit, evaluator_.selection()};
    return !wants_shortest;
  });
  if (best) evaluator_.selection() = best->second;
  evaluator_.forget_captures();
  if (rule.when) evaluator_.holds(*rule.when);
}

Result<FieldSet> RuleRun::act(const Rule& rule) {
  FieldSet allowed = kAllFields;
  // Slurm takes a change of the admin comment only from an administrator.
  if (request_.before != nullptr)
    allowed = request_.is_pending ? kAllFields - FieldSet{JobField::kAdminComment} : kLiveFields;
  FieldSet changed;
  for (const FieldChange& change : rule.changes) {
    if (!allowed.has(change.field())) continue;
    const Result<bool> is_changed = apply(change);
    if (!is_changed) return failure_of(is_changed);
    if (change.action == Action::kSet) unknown_ = unknown_ - FieldSet{change.field()};
    if (!*is_changed) continue;
    changed.add(change.field());
    note_change(change.field());
  }
  for (const Choice& choice : rule.choices) {
    if (!allowed.has(choice.field)) continue;
    const Result<bool> is_changed = choose(rule, choice);
    if (!is_changed) return failure_of(is_changed);
    if (*is_changed) changed.add(choice.field);
  }
  if (const auto field = beyond_an_update(changed))
    return fail("this would change the job's {}, which an update cannot do; submit the job anew",
                name_of(*field));
  return changed;
}

/// Slurm would refuse such an update halfway through, or has no way to say it.
std::optional<JobField> RuleRun::beyond_an_update(FieldSet changed) const {
  if (request_.before == nullptr) return std::nullopt;
  for (const JobField field : changed.fields()) {
    const bool is_cleared = !present_.has(field) && given_fields(*request_.before).has(field);
    if (variable_of(field).type != expr::Type::kText && is_cleared && field != JobField::kGpus &&
        field != JobField::kGpusPerNode)
      return field;
  }
  const auto is_moved = [&](auto member) {
    return job_.resources.*member != request_.before->resources.*member &&
           job_.resources.*member != request_.job.resources.*member;
  };
  if (is_moved(&ResourceRequest::exclusive)) return JobField::kExclusive;
  if (is_moved(&ResourceRequest::tasks_per_node)) return JobField::kTasksPerNode;
  return std::nullopt;
}

bool RuleRun::has_value(JobField field) const {
  if (field == JobField::kMemPerCpu) return present_.has(JobField::kMemory);
  if (field == JobField::kGpusPerNode) return present_.has(JobField::kGpus);
  if (present_.has(field)) return true;
  // Slurm sends a job to its reservation's partition.
  return (field == JobField::kPartition || field == JobField::kClass) &&
         (facts_.stays || (job_.reservation && !job_.reservation->partition.empty() &&
                           site_.managed_named(job_.reservation->partition) == nullptr));
}

Result<bool> RuleRun::apply(const FieldChange& change) {
  const JobField field = change.field();
  if (change.action == Action::kDefault && has_value(field)) return false;
  if (change.action == Action::kUnset) {
    if (field == JobField::kAccount && !std::exchange(has_account_, false)) return false;
    return unset_field(job_, field);
  }
  Result<std::optional<FieldValue>> computed;
  if (change.computed) computed = compute(change);
  if (!computed) return failure_of(computed);
  if (change.computed && !*computed) return false;
  const FieldValue& value = change.computed ? **computed : change.literal;
  if (change.action == Action::kAdd)
    return field == JobField::kPartition ? add_partitions(value)
                                         : add_to_field(job_, value, site_.nodes());
  if (field == JobField::kAccount) {
    has_account_ = !value.text.empty();
    present_.add(field);
  }
  return change.action == Action::kSet ? set_field(job_, value) : default_field(job_, value);
}

Result<bool> RuleRun::add_partitions(const FieldValue& value) {
  Names list = job_.partitions;
  if (list.empty()) list = split_list(facts_.show(JobField::kPartition));
  const std::size_t size = list.size();
  for (const std::string& name : split_list(value.text)) add_once(list, name);
  if (list.size() == size) return false;
  job_.partitions = std::move(list);
  return true;
}

/// Nothing if the value is missing.
Result<std::optional<FieldValue>> RuleRun::compute(const FieldChange& change) {
  const JobField field = change.field();
  const expr::Type type = variable_of(field).type;
  const expr::Expression* hole = change.computed->only_hole();
  if (hole != nullptr && hole->type == type && type != expr::Type::kText) {
    // Rounds up, but not for the error of binary fractions.
    const double amount = std::ceil(evaluator_.amount(*hole) - 1e-7);
    if (!(amount > 0) && type != expr::Type::kBoolean) return std::nullopt;
    if (amount <= largest_amount(field) || field == JobField::kTime)
      return FieldValue{field, std::clamp(amount, 0.0, largest_amount(field))};
    return fail("{} can be {:.0f} at most, not {:.0f}", name_of(field), largest_amount(field),
                amount);
  }
  std::optional<std::string> unfit;
  std::optional<std::string> filled =
      evaluator_.fill(*change.computed, [&](const expr::Expression& source, std::string& words) {
        // A field may be rebuilt from what the user has written in that same field.
        const FieldSet read(source.reads);
        if (source.is_from_policy || source.type < expr::Type::kText || read == FieldSet{field})
          return;
        if (kNameFields.has(field) && !is_plain_name(words)) unfit = words;
        if (kFileFields.has(field) && !read.meets(kFileFields)) words = literal_in_file_name(words);
        words = printable(words, expr::kLongestResult + 1);
      });
  if (unfit) {
    return fail("'{}' cannot go into the job's {}, which takes only letters, digits and _-.+@",
                printable(*unfit), name_of(field));
  }
  if (!filled) return std::nullopt;
  if (filled->size() > expr::kLongestResult)
    return fail("the job's {} would be too long; it can have at most {} bytes", name_of(field),
                expr::kLongestResult);
  if (type == expr::Type::kText) return FieldValue{field, 0, std::move(*filled)};
  Result<FieldValue> parsed = parse_field_value(field, *filled);
  if (!parsed || (parsed->amount == 0 && type != expr::Type::kBoolean)) return std::nullopt;
  return std::move(*parsed);
}

void RuleRun::note_change(JobField field) {
  if (field == JobField::kNodelist) job_.required = {};
  if (field == JobField::kExclude || field == JobField::kNodelist) job_.excluded = {};
  if (field == JobField::kReservation) job_.reservation.reset();
  if (kLookedUp.has(field)) look_up_names(site_, *request_.records, job_);
  present_ = given_fields(job_) - (has_account_ ? FieldSet() : FieldSet{JobField::kAccount});
  facts_.forget({field});
}

}  // namespace steward
