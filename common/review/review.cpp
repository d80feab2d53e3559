#include "review/review.hpp"

#include "review/dates.hpp"
#include "review/expect.hpp"

namespace steward {

Names faults_of(const Site& site, const Roster& roster) {
  if (!site.findings.errors.empty()) return site.findings.errors;
  return site.shortages.empty() ? coming_shortages(site, roster) : site.shortages;
}

Findings review(const Site& site, const Roster& roster) {
  Findings findings = site.findings;
  findings.errors = faults_of(site, roster);
  if (findings.errors.empty()) findings.errors = failed_expectations(site, roster);
  return findings;
}

std::optional<std::string> objection(const Site& site, const Roster& roster, bool routes_jobs) {
  if (const Names faults = faults_of(site, roster); !faults.empty()) return faults.front();
  // An audit is how a site tries a policy before it has the partitions.
  if (routes_jobs && !site.policy->audit) {
    if (auto missing = missing_partitions(site)) return missing;
  }
  const Names failures = failed_expectations(site, roster);
  return failures.empty() ? std::nullopt : std::optional(failures.front());
}

}  // namespace steward
