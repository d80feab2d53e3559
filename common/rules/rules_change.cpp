// The actions that change a job: unset, set, default, add and remove.

#include <cmath>

#include "limits/look_up.hpp"
#include "rules/job_changes.hpp"
#include "rules/job_lists.hpp"
#include "rules/rules.hpp"
#include "rules/steps.hpp"

namespace steward {
namespace {

using Action = FieldChange::Action;

constexpr FieldSet kFileFields = fields_with(kIsPattern);
constexpr FieldSet kLookedUp{JobField::kAccount,     JobField::kNodelist, JobField::kExclude,
                             JobField::kReservation, JobField::kNodes,    JobField::kMaxNodes};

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

}  // namespace

void RuleRun::run_changing(const Rule& rule) {
  pick_entries(rule);
  evaluator_.keep_captures();
  record(rule, Kind::kChanged, rule.writes, [&] { return act(rule); });
  if (!rule.choices.empty() && rule.inputs.meets(kSizeFields) && !is_audit(rule))
    choosers_.push_back(&rule);
}

void RuleRun::record(const Rule& rule, Kind kind, FieldSet written,
                     const std::function<Result<FieldSet>()>& change) {
  const bool wants_details = request_.wants_trace || request_.wants_details || is_audit(rule);
  std::map<JobField, std::string> was;
  if (wants_details) {
    for (const JobField field : written.fields()) was[field] = facts_.show(field);
  }
  auto state = std::tie(job_, has_account_, unknown_, admission_.own_values, admission_.defaults);
  using State = std::tuple<Job, bool, FieldSet, std::vector<FieldValue>, FieldSet>;
  const auto saved = is_audit(rule) ? std::make_unique<State>(state) : nullptr;
  const Result<FieldSet> changed = change();
  if (!changed) {
    refuse(rule, changed.error().message);
  } else if (!changed->empty() || kind == Kind::kChanged) {
    if (admission_.rules.empty()) admission_.rules.reserve(8);
    RuleOutcome& outcome = admission_.rules.emplace_back();
    outcome = {&rule, changed->empty() ? Kind::kMatched : kind, is_audit(rule), *changed};
    for (const auto& [field, before] : was) {
      if (!changed->has(field)) continue;
      const bool is_limit = kind == Kind::kNarrowed && field == JobField::kMaxNodes;
      const std::string after =
          is_limit ? std::to_string(job_.resources.max_nodes) : facts_.show(field);
      const auto quoted = [](const std::string& value) {
        return value.empty() ? "none" : printable(value);
      };
      outcome.detail +=
          text("{}{}{} to {}", outcome.detail.empty() ? "" : ", ", name_of(field),
               before == after || is_limit ? "" : " from " + quoted(before), quoted(after));
    }
    if (changed->has(JobField::kPartition)) evaluator_.selection() = {};
    if (rule.warning && !changed->empty() && kind == Kind::kChanged)
      warn(rule, evaluator_.message(*rule.warning));
  }
  if (saved) {
    state = std::move(*saved);
    note_change(JobField::kPartition);
  } else if (changed && !changed->empty()) {
    admission_.changed |= *changed;
    admission_.edits |= *changed;
    if (changed->has(JobField::kClass)) admission_.edits.add(JobField::kPartition);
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
        wants_shortest ? facts_.amount(id_of(JobField::kPartitionMaxTime), evaluator_.selection())
                       : 0;
    if (!best || limit < best->first) best = {limit, evaluator_.selection()};
    return !wants_shortest;
  });
  if (best) evaluator_.selection() = best->second;
  evaluator_.forget_captures();
  if (rule.when) evaluator_.holds(*rule.when);
}

Result<FieldSet> RuleRun::act(const Rule& rule) {
  FieldSet changed;
  for (const FieldChange& change : rule.changes) {
    const JobField field = change.field();
    if (!may_change(field) ||
        (change.action == Action::kDefault && (withheld_ & kShapingFields).has(field)))
      continue;
    if (field != JobField::kMaxNodes) remember(field);
    const Result<bool> is_changed = apply(change);
    if (!is_changed) return failure_of(is_changed);
    if (change.action == Action::kSet) unknown_ = unknown_ - FieldSet{field};
    if (!*is_changed) continue;
    changed.add(field);
    if (change.action == Action::kDefault) admission_.defaults.add(field);
    note_change(field);
  }
  for (const Choice& choice : rule.choices) {
    if (!may_change(choice.field)) continue;
    const Result<bool> is_changed = choose(rule, choice);
    if (!is_changed) return failure_of(is_changed);
    if (*is_changed) changed.add(choice.field);
  }
  if (changed.empty()) return changed;
  std::optional<Error> error =
      request_.before != nullptr ? beyond_an_update(changed) : std::nullopt;
  if (!error && unknown_.empty())
    error = why_slurm_cannot_follow(request_, job_, changed, site_.cluster->settings());
  return error ? Result<FieldSet>(Failure(*error)) : changed;
}

/// Of a running job, a field that Slurm will not change is tried only if the user has changed it.
bool RuleRun::may_change(JobField field) const {
  if (withheld_ == kAllFields && kShapingFields.has(field)) return false;
  if (request_.before == nullptr) return true;
  // Slurm takes a change of the admin comment only from an administrator.
  if (field == JobField::kAdminComment || fields_with(kIsFixed).has(field)) return false;
  return request_.is_pending || fields_with(kIsLive).has(field) || facts_.changed.has(field);
}

bool RuleRun::has_value(JobField field) const {
  if (kMemoryFields.has(field)) return present_.has(JobField::kMemory);
  if (kGpuFields.has(field)) return present_.has(JobField::kGpus);
  if (present_.has(field)) return true;
  // Slurm sends a job to its reservation's partition.
  return (field == JobField::kPartition || field == JobField::kClass) &&
         (facts_.placed != nullptr ||
          (job_.reservation && !job_.reservation->partition.empty() &&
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
  if (change.action >= Action::kAdd) {
    const bool adds = change.action == Action::kAdd;
    if (field == JobField::kPartition) return change_partitions(value, adds);
    return (adds ? add_to_field : remove_from_field)(job_, value, site_.nodes());
  }
  if (field == JobField::kAccount) {
    has_account_ = !value.text.empty();
    present_.add(field);
  }
  return change.action == Action::kSet ? set_field(job_, value) : default_field(job_, value);
}

Result<bool> RuleRun::change_partitions(const FieldValue& value, bool adds) {
  Names list = job_.partitions;
  const auto is_class = [&](const std::string& name) {
    return site_.cluster->find_partition(name) == nullptr;
  };
  if (list.empty() || (!adds && std::ranges::any_of(list, is_class)))
    list = split_list(facts_.show(JobField::kPartition));
  const Names was = list;
  for (const std::string& name : split_list(value.text)) {
    if (adds) add_once(list, name);
    if (!adds)
      std::erase_if(list,
                    [&](const std::string& entry) { return expr::matches_glob(name, entry); });
  }
  if (list == was) return false;
  if (list.empty())
    return fail("this job may not use {}; name another partition", printable(join(was, ", ")));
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
    const double amount = std::ceil(evaluator_.amount(*hole) - expr::kRoundingError);
    if (!(amount > 0) && type != expr::Type::kBoolean) return std::nullopt;
    if (amount <= largest_amount(field) || type == expr::Type::kTime)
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
        if (fields_with(kIsName).has(field) && !is_plain_name(words)) unfit = words;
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
