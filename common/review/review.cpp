#include "review/review.hpp"

#include "review/expect.hpp"

namespace steward {

Findings review(const Site& site, const Roster& roster) {
  Findings findings = site.findings;
  if (findings.errors.empty()) findings.errors = failed_expectations(site, roster);
  return findings;
}

std::optional<std::string> objection(const Site& site, const Roster& roster, bool routes_jobs) {
  if (!site.findings.errors.empty()) return site.findings.errors.front();
  // An audit is how a site tries a policy before it has the partitions.
  if (routes_jobs && !site.policy->audit) {
    if (auto missing = missing_partitions(site)) return missing;
  }
  const Names failures = failed_expectations(site, roster);
  return failures.empty() ? std::nullopt : std::optional(failures.front());
}

}  // namespace steward
