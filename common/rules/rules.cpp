// Which rules apply to a request, and the rules that only refuse or warn.

#include "rules/rules.hpp"

#include "routing/route.hpp"
#include "rules/job_changes.hpp"

namespace steward {
namespace {

/// An operator may do to others' jobs whatever Slurm allows.
bool is_operators_update(const Request& request) {
  return request.before != nullptr && request.job.submitter != request.job.uid &&
         request.records->is_from_operator();
}

std::size_t combinations(const Job& job, FieldSet used) {
  const auto entries = [&](JobField field, const std::string& list) {
    return used.has(field) ? std::count(list.begin(), list.end(), ',') + 1 : 1;
  };
  const std::size_t types = used.has(JobField::kGpuType) ? job.resources.gpu_types().size() : 1;
  std::size_t product = 1;
  for (const std::size_t size : std::array<std::size_t, 4>{
           job.partitions.size(), types, static_cast<std::size_t>(entries(JobField::kQos, job.qos)),
           static_cast<std::size_t>(entries(JobField::kReservation, job.reservation_name))})
    product *= std::clamp<std::size_t>(size, 1, kMostCombinations + 1);
  return product;
}

}  // namespace

RuleRun::RuleRun(JobFacts& facts, Admission& admission, FieldSet withheld)
    : facts_(facts),
      site_(facts.site),
      request_(facts.request),
      rules_(*site_.policy->rules),
      admission_(admission),
      job_(admission.job),
      evaluator_(rules_.program, facts_),
      withheld_(withheld),
      has_account_(!request_.job.account.empty()),
      present_(given_fields(job_) - (has_account_ ? FieldSet() : FieldSet{JobField::kAccount})),
      unknown_(request_.unknown) {
  facts_.given = present_;
}

bool RuleRun::starts() {
  admission_.is_exempt = is_operators_update(request_);
  if (admission_.is_exempt) return false;
  if (combinations(job_, rules_.uses) > kMostCombinations) {
    admission_.refusal = {Refused::Cause::kAccess, "too_many_entries",
                          text("the job lists more than {} combinations of partitions, QOSs, "
                               "reservations and GPU types; name fewer",
                               kMostCombinations)};
    return false;
  }
  if (request_.before != nullptr) start_update();
  const bool lacks_user = !request_.directory_problem.empty();
  const auto unknown = unknown_ | (lacks_user ? kDirectoryFields : FieldSet());
  admission_.is_exempt = rules_.exempt && evaluator_.decide(*rules_.exempt, unknown.bits) == true;
  if (admission_.is_exempt) return false;
  if (lacks_user && rules_.needs_user)
    admission_.refusal = {Refused::Cause::kTryAgain, "directory", request_.directory_problem};
  if (request_.before != nullptr) restore_own_values();
  return !admission_.refusal;
}

bool RuleRun::applies(const Rule& rule) const {
  if (request_.only_routes)
    return rule.writes.empty() && rule.refusal && rule.when &&
           (rule.when->axes & (axis_bit(kPartitionAxis) | axis_bit(kSizeAxis))) != 0;
  if (request_.before == nullptr || touched_.meets(rule.reads | rule.writes)) return true;
  // A job that names no partition is placed afresh when it moves.
  if (rule.writes.meets({JobField::kPartition, JobField::kClass}) && facts_.placed == nullptr &&
      !facts_.given.has(JobField::kPartition))
    return true;
  return rule.reads - kUserFields == FieldSet{JobField::kUpdating};
}

/// Whether the condition holds for some one combination of `axes`.
bool RuleRun::matches(const Rule& rule, expr::Axes axes) {
  evaluator_.selection() = {};
  evaluator_.forget_captures();
  if (unknown_.empty())
    return !rule.when || evaluator_.any(axes, [&] { return evaluator_.holds(*rule.when); });
  bool is_undecided = false;
  const bool holds = !rule.when || evaluator_.any(axes, [&] {
    const std::optional<bool> decided = evaluator_.decide(*rule.when, unknown_.bits);
    is_undecided = is_undecided || !decided;
    return decided == true;
  });
  FieldSet lacking = (holds ? rule.inputs : is_undecided ? rule.reads : FieldSet()) & unknown_;
  if (lacking.empty()) return holds;
  admission_.rules.push_back({&rule, Kind::kUndecided, is_audit(rule), {}, lacking});
  if (!is_audit(rule)) unknown_ |= rule.writes;
  return false;
}

void RuleRun::refuse(const Rule& rule, std::string reason) {
  if (!is_audit(rule)) {
    admission_.refusal = {Refused::Cause::kAccess, "rule:" + rule.name,
                          text("{} (rule {})", reason, rule.name)};
    is_running_ = false;
  }
  admission_.rules.push_back({&rule, Kind::kRefused, is_audit(rule), {}, {}, std::move(reason)});
}

void RuleRun::warn(const Rule& rule, const std::string& words) {
  if (!is_audit(rule)) admission_.warnings.push_back(text("{} (rule {})", words, rule.name));
  admission_.rules.push_back({&rule, Kind::kWarned, is_audit(rule), {}, {}, words});
}

void RuleRun::change() {
  is_running_ = starts();
  for (const Rule& rule : rules_.changing) {
    if (!is_running_) return;
    if (applies(rule) && matches(rule, 0)) run_changing(rule);
  }
}

void RuleRun::check() {
  if (!is_running_) return;
  if (!admission_.refusal) facts_.settle(admission_.route);
  if (admission_.changed.meets(kShapingFields) || !withheld_.empty()) note_room();
  if (admission_.refusal) return;
  if (request_.before != nullptr) {
    touched_ = facts_.changed;
    note_touched();
  }
  keep_within_bounds();
  for (const Rule& rule : rules_.checking) {
    if (!is_running_) return;
    if (!applies(rule)) continue;
    if (!is_bound(rule)) {
      if (matches(rule, rule.when ? rule.when->axes : 0)) run_checking(rule);
    } else if (is_audit(rule)) {
      narrow({&rule}, {});
    } else if (!is_within_bounds_) {
      strike(rule);
    }
  }
  finish_own_values();
}

void RuleRun::run_checking(const Rule& rule) {
  const expr::Axes axes = rule.when ? rule.when->axes : 0;
  if (rule.refusal && (axes & axis_bit(kPartitionAxis)) != 0) return strike(rule);
  evaluator_.any(axes, [&] {
    evaluator_.forget_captures();
    if (rule.when && !evaluator_.holds(*rule.when)) return false;
    if (rule.refusal) {
      refuse(rule, evaluator_.message(*rule.refusal));
    } else {
      warn(rule, evaluator_.message(*rule.warning));
    }
    return true;
  });
}

void RuleRun::note_room() {
  const Routed& route = admission_.route;
  if (admission_.refusal) {
    if (admission_.refusal->cause != Refused::Cause::kTryAgain)
      admission_.no_room = admission_.refusal->reason;
  } else if (request_.is_pending && (!route.is_automatic || site_.owners.empty())) {
    // Routing has tested the partitions that it chose by itself.
    for (const Partition* partition : route.partitions) {
      admission_.no_room = why_unsuited(facts_.fit(), *request_.records, route, *partition);
      if (!admission_.no_room) return;
    }
  }
}

}  // namespace steward
