#pragma once

// The one answer to "what becomes of this job?". Submissions, updates, audits, `explain`, `expect`
// and `replay` all ask here.

#include "rules/request.hpp"

namespace steward {

/// What the policy makes of the request, whether or not it is an audit.
Admission admit(const Site& site, const Request& request);

/// Only what the user asked of Steward, by options and node specs. An audit applies this.
Admission admit_without_policy(const Site& site, const Request& request);

/// The job's partitions, as Slurm is to get them.
std::string partitions_of(const Admission& admission);

/// Makes a job that is being submitted a component beside these earlier ones, which must outlive
/// it.
void join_components(Job& job, const std::vector<Job>& earlier);
/// The job as the later components of a het job are to see it.
Job as_component(const Admission& admission);

/// Whether `admit` needs `job.user`, which costs a look-up.
bool needs_user(const Site& site);

}  // namespace steward
