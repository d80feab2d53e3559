// Which rules apply to a request, and the rules that only refuse or warn.

#include "admission/rules.hpp"

#include "admission/job_changes.hpp"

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
  const std::size_t types = used.has(JobField::kGpuType) ? job.gpu_types.size() : 1;
  std::size_t product = 1;
  for (const std::size_t size : std::array<std::size_t, 4>{
           job.partitions.size(), types, static_cast<std::size_t>(entries(JobField::kQos, job.qos)),
           static_cast<std::size_t>(entries(JobField::kReservation, job.reservation_name))})
    product *= std::clamp<std::size_t>(size, 1, kMostCombinations + 1);
  return product;
}

}  // namespace

RuleRun::RuleRun(const Site& site, const Request& request, Admission& admission, bool stays)
    : site_(site),
      request_(request),
      rules_(*site.policy->rules),
      admission_(admission),
      job_(admission.job),
      facts_(site, request, job_),
      evaluator_(rules_.program, facts_),
      has_account_(!request.job.account.empty()),
      present_(given_fields(job_) - (has_account_ ? FieldSet() : FieldSet{JobField::kAccount})),
      unknown_(request.unknown) {
  facts_.given = present_;
  facts_.stays = stays;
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
  if (request_.before != nullptr) {
    note_touched();
    // Routing's own changes are not the user's.
    const bool names_partition = request_.job.partitions != request_.before->partitions;
    facts_.changed =
        touched_ - (names_partition ? FieldSet()
                                    : FieldSet{JobField::kPartition, JobField::kPartitionMaxTime});
  }
  const bool lacks_user = !request_.directory_problem.empty();
  const auto unknown = unknown_ | (lacks_user ? kDirectoryFields : FieldSet());
  admission_.is_exempt = rules_.exempt && evaluator_.decide(*rules_.exempt, unknown.bits) == true;
  if (admission_.is_exempt) return false;
  if (lacks_user && rules_.needs_user)
    admission_.refusal = {Refused::Cause::kTryAgain, "directory", request_.directory_problem};
  return !admission_.refusal;
}

/// An update touches the fields that would read differently after it.
void RuleRun::note_touched() {
  Job job = *request_.before;
  look_up_names(site_, *request_.records, job);
  job.user = job_.user;
  JobFacts before(site_, request_, job);
  before.stays = true;
  for (const JobField field : (rules_.uses - kUserFields - touched_).fields()) {
    if (before.show(field) != facts_.show(field)) touched_.add(field);
  }
  touched_ |= FieldSet(given_fields(job).bits ^ given_fields(job_).bits) &
              (kOptionFields - FieldSet{JobField::kPartition, JobField::kClass});
  if (job.prefer != job_.prefer) touched_.add(JobField::kConstraint);
  if (job.resources.all_memory != job_.resources.all_memory)
    touched_ |= {JobField::kMemory, JobField::kMemPerCpu};
  if (job.account != job_.account) touched_ |= {JobField::kAccount, JobField::kOwners};
  if (job.qos != job_.qos && before.show(JobField::kOwners) != facts_.show(JobField::kOwners))
    touched_.add(JobField::kOwners);
}

bool RuleRun::applies(const Rule& rule) const {
  if (request_.only_routes)
    return rule.writes.empty() && rule.refusal && rule.when &&
           (rule.when->axes & axis_bit(kPartitionAxis)) != 0;
  if (request_.before == nullptr || touched_.meets(rule.reads | rule.writes)) return true;
  // A job that names no partition is placed afresh when it moves.
  if (rule.writes.meets({JobField::kPartition, JobField::kClass}) && !facts_.stays &&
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
  facts_.settle(admission_.route);
  if (request_.before != nullptr) note_touched();
  for (const Rule& rule : rules_.checking) {
    if (!is_running_) return;
    if (applies(rule) && matches(rule, rule.when ? rule.when->axes : 0)) run_checking(rule);
  }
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

void RuleRun::strike(const Rule& rule) {
  const Names listed = *facts_.items(static_cast<expr::VariableId>(JobField::kPartition));
  const Names& named = request_.job.partitions;
  // An owner's name may have become that of another of its partitions.
  const bool is_all_named = !named.empty() && job_.partitions == named &&
                            !admission_.route.is_automatic && !admission_.route.is_class_named;
  std::vector<const Partition*> kept;
  Names struck;
  std::string words;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    evaluator_.selection() = {axis_bit(kPartitionAxis), {static_cast<std::uint16_t>(i)}};
    const bool is_named = is_all_named || has(named, listed[i]);
    const bool is_refused = evaluator_.any(rule.when->axes, [&] {
      evaluator_.forget_captures();
      if (!evaluator_.holds(*rule.when)) return false;
      if (struck.empty() || is_named) words = evaluator_.message(*rule.refusal);
      return true;
    });
    if (is_refused && is_named) return refuse(rule, words);
    if (is_refused) struck.push_back(listed[i]);
    if (!is_refused && facts_.partitions()[i] != nullptr) kept.push_back(facts_.partitions()[i]);
  }
  if (kept.empty()) return refuse(rule, words);
  admission_.rules.push_back(
      {&rule, Kind::kStruck, is_audit(rule), {JobField::kPartition}, {}, join(struck)});
  if (is_audit(rule)) return;
  admission_.route.partitions = std::move(kept);
  admission_.route.is_left_alone = false;
  admission_.edits.add(Edit::kPartition);
  admission_.changed.add(JobField::kPartition);
  facts_.settle(admission_.route);
}

}  // namespace steward
