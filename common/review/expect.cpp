#include "review/expect.hpp"

#include "admission/admit.hpp"
#include "routing/route.hpp"
#include "rules/job_changes.hpp"
#include "rules/job_facts.hpp"

namespace steward {
namespace {

bool is_order(const OwnerOrder& order, const Names& expected) {
  if (expected.size() != order.ranked.size() + order.others.size()) return false;
  const auto lowered = [](const Names& names) { return split_list(lower(join(names))); };
  const auto cut = expected.begin() + static_cast<std::ptrdiff_t>(order.ranked.size());
  return lowered({expected.begin(), cut}) == lowered(order.ranked) &&
         sorted(lowered({cut, expected.end()})) == sorted(lowered(order.others));
}

using Failed = std::optional<std::string>;

Failed wrong_owners(const Site& site, const Expectation& expected, const Admission& admission) {
  OwnerOrder order = owners_reached(site, admission.route);
  if (!expected.refused && (!expected.owners || is_order(order, *expected.owners)))
    return std::nullopt;
  if (expected.refused && site.owners.empty()) return "expected a refusal, but the job is accepted";
  order.ranked.insert(order.ranked.end(), order.others.begin(), order.others.end());
  return text("expected {}, but the job may run on [{}]",
              expected.owners ? "[" + printable(join(*expected.owners, ", ")) + "]" : "a refusal",
              printable(join(order.ranked, ", ")));
}

Failed wrong_field(const Site& site, const Expectation& expected, const Request& request,
                   const Admission& admission) {
  JobFacts facts(site, request, admission.job);
  facts.settle(admission.route);
  for (const FieldValue& value : expected.gets) {
    const expr::Variable& variable = variable_of(value.field);
    const bool is_text = variable.type == expr::Type::kText;
    const std::string wanted =
        is_text ? value.text : expr::show_amount(variable.type, value.amount);
    const std::string got = facts.show(value.field);
    const bool is_same = (variable.traits & expr::Variable::kLowerCase) != 0
                             ? same_word(got, wanted)
                         : value.field == JobField::kPartition
                             ? sorted(split_list(got)) == sorted(split_list(wanted))
                             : got == wanted;
    if (!is_same)
      return text("expected {} '{}', but the job gets '{}'", variable.name, printable(wanted),
                  printable(got));
  }
  return std::nullopt;
}

Failed wrong_words(const Expectation& expected, const Admission& admission) {
  const std::string said =
      admission.refusal ? admission.refusal->reason : join(admission.warnings, "; ");
  if (said.find(expected.says) == std::string::npos)
    return text("expected the words '{}', but the user is told '{}'", printable(expected.says),
                printable(said, 400));
  Names warners;
  for (const RuleOutcome& outcome : admission.rules) {
    if (outcome.kind == RuleOutcome::Kind::kWarned) warners.push_back(outcome.rule->name);
  }
  if (!expected.warned_by || sorted(warners) == *expected.warned_by) return std::nullopt;
  return text("expected warnings by [{}], but got them by [{}]",
              printable(join(*expected.warned_by, ", ")), printable(join(warners, ", ")));
}

Failed judge(const Site& site, const Expectation& expected, const Request& request) {
  const Admission admission = admit(site, request);
  if (admission.refusal) {
    if (!expected.refused) return "the job is refused: " + admission.refusal->reason;
    if (!expected.refused_by.empty() && admission.refusal->id != "rule:" + expected.refused_by)
      return text("expected a refusal by {}, but got: {}", expected.refused_by,
                  admission.refusal->reason);
    return wrong_words(expected, admission);
  }
  if (Failed why = wrong_owners(site, expected, admission)) return why;
  if (Failed why = wrong_field(site, expected, request, admission)) return why;
  return wrong_words(expected, admission);
}

/// Like a policy's own `mode: audit`, a rule's does not count here: it is tested as it will act.
Failed failure(const Site& site, const Expectation& expected, const Identity& user) {
  Request request{.job = {}, .enforces_audits = true};
  request.job.user = &user;
  for (const FieldValue& value : expected.job) give_field(request.job, value);
  if (!expected.update) return judge(site, expected, request);

  const Admission submitted = admit(site, request);
  if (submitted.refusal)
    return "the job is refused before its update: " + submitted.refusal->reason;
  Job before = submitted.job;
  before.resources.cpus = before.resources.cpus_per_node = 0;
  if (request.job.partitions.empty()) before.partitions.clear();
  request.before = &before;
  request.placed = split_list(partitions_of(submitted));
  request.job = before;
  request.job.may_replace_qos = true;
  request.moves = false;
  request.own_values = submitted.own_values;
  for (const FieldValue& value : *expected.update) {
    std::erase_if(request.own_values, [&](const FieldValue& own) {
      return own.field == value.field ||
             (own.field == JobField::kMaxNodes && value.field == JobField::kNodes);
    });
    give_field(request.job, value);
    request.moves = request.moves || kPlacementFields.has(value.field);
  }
  return judge(site, expected, request);
}

}  // namespace

Names failed_expectations(const Site& site, const Roster& roster) {
  constexpr std::size_t kMostMoments = 64;  // Each binds the whole policy.
  Names failures;
  std::map<UnixTime, std::shared_ptr<const Site>> moments;
  for (const Expectation& expected : site.policy->expectations) {
    const Site* then = &site.as_enforced();
    if (expected.at) {
      std::shared_ptr<const Site>& bound = moments[*expected.at];
      if (moments.size() > kMostMoments)
        return {text("{}: the expectations name at most {} moments", expected.place, kMostMoments)};
      if (!bound)
        bound = bind_moment(site.policy, site.cluster, roster, *expected.at, Audits::kEnforced);
      then = bound.get();
    }
    Identity user = expected.user;
    const Identity* known = lookup(roster.users, user.name);
    if (known != nullptr && user.groups.empty()) user.groups = known->groups;
    if (known != nullptr) user.uid = known->uid;
    if (const auto why = failure(*then, expected, user))
      failures.push_back(expected.place + ": " + *why);
  }
  return failures;
}

}  // namespace steward
