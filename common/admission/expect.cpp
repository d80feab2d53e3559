#include "admission/expect.hpp"

#include "admission/admit.hpp"
#include "admission/route.hpp"

namespace steward {
namespace {

Job job_of(const Expectation& expected, const Identity& user) {
  Job job;
  job.user = &user;
  job.account = expected.account;
  job.time_limit = expected.time;
  job.partitions = expected.partitions;
  job.resources.min_nodes = job.resources.max_nodes = expected.nodes;
  job.resources.memory_per_node = expected.memory.value_or(0);
  job.resources.all_memory = expected.memory == 0U;
  return job;
}

bool is_order(const OwnerOrder& order, const Names& expected) {
  if (expected.size() != order.ranked.size() + order.others.size()) return false;
  const auto lowered = [](const Names& names) { return split_list(lower(join(names))); };
  const auto cut = expected.begin() + static_cast<std::ptrdiff_t>(order.ranked.size());
  return lowered({expected.begin(), cut}) == lowered(order.ranked) &&
         sorted(lowered({cut, expected.end()})) == sorted(lowered(order.others));
}

std::optional<std::string> failure(const Site& site, const Expectation& expected,
                                   const Identity& user) {
  const Admission admission = admit(site, {job_of(expected, user)});
  if (admission.refusal)
    return expected.refused ? std::nullopt
                            : std::optional("the job is refused: " + admission.refusal->reason);
  OwnerOrder order = owners_reached(site, admission.route);
  if (!expected.refused && (!expected.owners || is_order(order, *expected.owners)))
    return std::nullopt;
  order.ranked.insert(order.ranked.end(), order.others.begin(), order.others.end());
  return text("expected {}, but the job may run on [{}]",
              expected.owners ? "[" + printable(join(*expected.owners, ", ")) + "]" : "a refusal",
              printable(join(order.ranked, ", ")));
}

}  // namespace

Names failed_expectations(const Site& site, const Roster& roster) {
  Names failures;
  for (const Expectation& expected : site.policy->expectations) {
    Identity user = expected.user;
    const Identity* known = lookup(roster.users, user.name);
    if (known != nullptr && user.groups.empty()) user.groups = known->groups;
    if (const auto why = failure(site, expected, user))
      failures.push_back(expected.place + ": " + *why);
  }
  return failures;
}

}  // namespace steward
