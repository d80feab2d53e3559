// The `choose` action. Each candidate is tried by giving it to the job for a moment, so that its
// condition reads the time and the memory that the job would get there.

#include "limits/gates.hpp"
#include "routing/route.hpp"
#include "rules/rules.hpp"

namespace steward {
namespace {

/// That of the very name, or else the first glob to match.
const Candidate* candidate_for(const Choice& choice, const std::string& name) {
  const Candidate* found = nullptr;
  for (const Candidate& candidate : choice.candidates) {
    if (candidate.name == name) return &candidate;
    if (found == nullptr && expr::matches_glob(candidate.name, name)) found = &candidate;
  }
  return found;
}

std::string only_for(std::string_view kind, const std::string& name, const Candidate& candidate) {
  std::string condition = candidate.when_text;
  std::replace(condition.begin(), condition.end(), '\n', ' ');
  return text("{} {} is {}; drop --{}", kind, printable(name),
              same_word(condition, "false") ? "not for this job"
                                            : "only for jobs with " + printable(condition, 400),
              kind);
}

std::string fits_none(std::string_view kind, const Choice& choice) {
  Names names;
  for (const Candidate& candidate : choice.candidates) {
    if (!same_word(candidate.when_text, "false")) names.push_back(candidate.name);
  }
  return text(
      "the job fits no {} that is open to it, among {}; ask for less, or for a shorter time", kind,
      printable(join(names, ", "), 400));
}

}  // namespace

Result<bool> RuleRun::choose(const Rule& rule, const Choice& choice) {
  evaluator_.selection() = {};
  Result<bool> is_changed =
      choice.field == JobField::kQos ? choose_qos(rule, choice) : choose_partitions(rule, choice);
  note_change(choice.field);
  return is_changed;
}

/// At both ends of a range of nodes.
bool RuleRun::suits(const Candidate& candidate) {
  facts_.forget(kPlacementFields);
  return !evaluator_.any(candidate.when.axes & axis_bit(kSizeAxis),
                         [&] { return !evaluator_.holds(candidate.when); });
}

Failure RuleRun::objection(const Rule& rule, std::string otherwise) {
  facts_.forget(kPlacementFields);
  return Failure(Error{rule.refusal ? evaluator_.message(*rule.refusal) : std::move(otherwise)});
}

bool RuleRun::slurm_admits_qos() {
  const Records& records = *request_.records;
  if (records.has_accounts() && !records.qos(job_.qos)) return false;
  // A wrong account is no fault of this QOS, and Slurm has the better words for it.
  if (const auto refused = slurm_refuses_account(site_, job_, records))
    return refused->cause != Refused::Cause::kQos;
  const auto partitions = facts_.partitions();
  return std::any_of(partitions.begin(), partitions.end(), [&](const Partition* partition) {
    return partition == nullptr || !closed_gate(site_, job_, records, *partition);
  });
}

Result<bool> RuleRun::choose_qos(const Rule& rule, const Choice& choice) {
  const std::string named = job_.qos;
  // In an update that names none, the QOS that the job has is kept for as long as it fits.
  const bool is_kept = request_.before != nullptr && job_.may_replace_qos;
  bool fits = !named.empty();
  job_.may_replace_qos = false;
  for (const std::string& name : split_list(lower(named))) {
    const Candidate* candidate = candidate_for(choice, name);
    job_.qos = name;
    if (candidate == nullptr || suits(*candidate)) continue;
    if (!is_kept) return objection(rule, only_for("qos", name, *candidate));
    fits = false;
  }
  if (fits) {
    job_.qos = named;
    job_.may_replace_qos = is_kept;
    return false;
  }
  for (const Candidate& candidate : choice.candidates) {
    job_.qos = candidate.name;
    if (suits(candidate) && slurm_admits_qos()) return true;
  }
  job_.qos = named;
  return objection(rule, fits_none("QOS", choice));
}

/// `partition` is null for a class.
bool RuleRun::slurm_admits_partition(const Partition* partition) {
  // Slurm has the better words for a wrong account or QOS.
  if (slurm_refuses_account(site_, job_, *request_.records)) return true;
  const Verdict verdict = route(facts_.fit(), *request_.records);
  const auto* routed = std::get_if<Routed>(&verdict);
  if (routed == nullptr) return std::get<Refused>(verdict).cause == Refused::Cause::kTryAgain;
  if (partition == nullptr || routed->partitions.empty()) return partition == nullptr;
  return !why_unsuited(facts_.fit(), *request_.records, *routed, *routed->partitions.front());
}

Result<bool> RuleRun::choose_partitions(const Rule& rule, const Choice& choice) {
  const Names named = job_.partitions;
  if (has_value(JobField::kPartition)) {
    const Names listed = named.empty() ? split_list(facts_.show(JobField::kPartition)) : named;
    const Names* placed = std::exchange(facts_.placed, nullptr);
    std::optional<Failure> failure;
    for (const std::string& name : listed) {
      const Candidate* candidate = candidate_for(choice, name);
      job_.partitions = {name};
      if (!failure && candidate != nullptr && !suits(*candidate))
        failure = objection(rule, only_for("partition", name, *candidate));
    }
    job_.partitions = named;
    facts_.placed = placed;
    return failure ? Result<bool>(*failure) : false;
  }
  Names chosen;
  std::size_t length = 0;
  const auto consider = [&](const Candidate& candidate, const std::string& name,
                            const Partition* partition) {
    if (length + name.size() >= expr::kLongestResult) return;  // Slurm takes no longer list.
    job_.partitions = {name};
    if (!suits(candidate) || !slurm_admits_partition(partition)) return;
    chosen.push_back(name);
    length += name.size() + 1;
  };
  for (const Candidate& candidate : choice.candidates) {
    if (!expr::is_glob(candidate.name)) {
      const Partition* partition = site_.cluster->find_partition(candidate.name);
      if (partition != nullptr || site_.policy->class_named(candidate.name) != nullptr)
        consider(candidate, candidate.name, partition);
      continue;
    }
    for (const Partition& partition : site_.cluster->partitions()) {
      if (expr::matches_glob(candidate.name, partition.name) &&
          candidate_for(choice, partition.name) == &candidate)
        consider(candidate, partition.name, &partition);
    }
  }
  job_.partitions = chosen;
  if (chosen.empty()) return objection(rule, fits_none("partition", choice));
  return true;
}

/// Whether the size that is supposed fails the condition of what was chosen.
bool RuleRun::fails_choice(const Rule& rule, std::string* words) {
  for (const Choice& choice : rule.choices) {
    const Names names =
        choice.field == JobField::kQos
            ? split_list(lower(job_.qos))
            : Names{std::string(facts_.text(id_of(choice.field), evaluator_.selection()))};
    for (const std::string& name : names) {
      const Candidate* candidate = candidate_for(choice, name);
      if (candidate == nullptr || !FieldSet(candidate->when.reads).meets(kSizeFields) ||
          evaluator_.holds(candidate->when))
        continue;
      if (words != nullptr)
        *words = rule.refusal ? evaluator_.message(*rule.refusal)
                              : only_for(name_of(choice.field), name, *candidate);
      return true;
    }
  }
  return false;
}

}  // namespace steward
