#include "admission/tally.hpp"

#include "admission/admit.hpp"

namespace steward {
namespace {

void add(Tally::Counts::Named& counts, const std::string& name) {
  auto found = counts.find(name);
  if (found == counts.end())
    found = counts.emplace(counts.size() < Tally::kMostNames ? name : "other", 0).first;
  ++found->second;
}

}  // namespace

void Tally::count(const Admission& admission) {
  const std::lock_guard lock(mutex_);
  if (admission.refusal) return add(counts_.refused, admission.refusal->id);
  if (admission.job.het_component.value_or(0) == 0) {
    ++counts_.accepted;
    counts_.routed += admission.edits.has(JobField::kPartition) ? 1 : 0;
  }
  for (const RuleOutcome& outcome : admission.rules) {
    if (outcome.is_audit) continue;
    if (!outcome.changed.empty()) add(counts_.changed, outcome.rule->name);
    if (outcome.kind == RuleOutcome::Kind::kWarned) add(counts_.warned, outcome.rule->name);
  }
}

Tally::Counts Tally::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

std::string format_counts(const Tally::Counts::Named& counts) {
  Names pairs;
  for (const auto& [name, count] : counts) pairs.push_back(text("{}={}", name, count));
  return join(pairs);
}

Tally::Counts::Named parse_counts(std::string_view pairs) {
  Tally::Counts::Named counts;
  for (const std::string& pair : split_list(pairs)) {
    const std::size_t equals = pair.rfind('=');
    if (const auto count = parse_whole(pair.substr(equals + 1)))
      counts[pair.substr(0, equals)] = *count;
  }
  return counts;
}

}  // namespace steward
