#pragma once

#include "model/accounting.hpp"
#include "site/drift.hpp"

namespace steward {

/// The site's errors, or else the guarantees that cannot be met, now or when they begin.
Names faults_of(const Site& site, const Roster& roster);

/// Everything that is wrong with a policy on a cluster, short of partitions and plugins.
Findings review(const Site& site, const Roster& roster);

/// Whether the QOSs that the policy names exist, and preempt as the classes say.
Findings review_qos(const Site& site, const Records& records);

/// Whether associations do what the policy counts on: close an owner's partition, or make the jobs
/// in a class's preemptible. The records must have everyone's, if `rests_on_associations`.
Findings review_associations(const Site& site, const Records& records);
bool rests_on_associations(const Site& site);

/// Whether the partitions, QOSs, licences, nodes and features that rules name exist.
Findings review_names(const Site& site, const Records& records);

/// Why the controller must not take this policy, as one line.
std::optional<std::string> objection(const Site& site, const Roster& roster, bool routes_jobs);

}  // namespace steward
