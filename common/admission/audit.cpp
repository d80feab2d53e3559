#include "admission/audit.hpp"

#include "rules/job_changes.hpp"
#include "rules/job_facts.hpp"

namespace steward {
namespace {

using Kind = RuleOutcome::Kind;

/// What the user asked for, as far as it bears on where the job runs.
std::string describe_request(const Site& site, const Request& request) {
  const Job& job = request.job;
  JobFacts facts(site, request, job);
  FieldSet shown =
      (given_fields(job) & kPlacementFields) -
      FieldSet{JobField::kClass, JobField::kCpus, JobField::kMaxNodes, JobField::kExclusive};
  if (shown.has(JobField::kMemPerCpu)) shown = shown - FieldSet{JobField::kMemory};
  Names parts;
  for (const JobField field : shown.fields()) {
    const std::string value =
        field == JobField::kPartition ? join(job.partitions) : facts.show(field);
    parts.push_back(text("{}={}", name_of(field), printable(value)));
  }
  if (job.resources.exclusive) parts.emplace_back("exclusive");
  if (job.is_interactive) parts.emplace_back("interactive");
  return parts.empty() ? "no options" : join(parts, " ");
}

/// Where Slurm puts the job without Steward.
Names stock_partitions(const Site& site, const Request& request) {
  if (!request.job.partitions.empty()) return request.job.partitions;
  if (request.before != nullptr) return request.placed;
  const Partition* fallback = site.cluster->default_partition();
  return fallback == nullptr ? Names() : Names{fallback->name};
}

Names policy_changes(const Site& site, const Request& request, const Admission& admission) {
  if (admission.refusal) return {"would refuse it: " + admission.refusal->reason};
  Names changes;
  for (RuleOutcome outcome : admission.rules) {
    if (outcome.is_audit || outcome.kind == Kind::kMatched) continue;
    outcome.is_audit = true;
    changes.push_back(text("{} (rule {})", describe(outcome), outcome.rule->name));
  }
  const Routed& routed = admission.route;
  const std::string list = partitions_of(admission);
  if (routed.time_limit || routed.qos ||
      (!routed.is_left_alone &&
       sorted(split_list(list)) != sorted(stock_partitions(site, request)))) {
    changes.push_back(text("would route it to {}{}{}", list,
                           routed.time_limit ? " for " + format_time(*routed.time_limit) : "",
                           routed.qos ? " with qos " + *routed.qos : ""));
  }
  return changes;
}

}  // namespace

Names audit_lines(const Site& site, const Request& request, const Admission& admission,
                  const std::string& subject) {
  Names lines;
  for (const RuleOutcome& outcome : admission.rules) {
    if (outcome.is_audit && outcome.kind != Kind::kMatched)
      lines.push_back(text("rule {} {}", outcome.rule->name, describe(outcome)));
  }
  if (site.policy->audit) {
    const Names changes = policy_changes(site, request, admission);
    if (!changes.empty()) lines.push_back(join(changes, "; "));
  }
  if (lines.empty()) return lines;
  const Job& job = request.job;
  const std::string user = job.user != nullptr && !job.user->name.empty()
                               ? printable(job.user->name)
                               : text("uid {}", job.uid.value_or(0));
  const std::string start =
      text("audit: {} of {} ({}): ", subject, user, describe_request(site, request));
  for (std::string& line : lines) line.insert(0, start);
  return lines;
}

}  // namespace steward
