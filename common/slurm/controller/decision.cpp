#include "slurm/controller/decision.hpp"

#include "admission/audit.hpp"
#include "slurm/controller/job_edits.hpp"

namespace steward {

Directory::Found find_user(const Site& site, Request& request) {
  request.has_select_wrapper = Runtime::get().plugins().select;
  if (!needs_user(site)) return nullptr;
  Directory::Found user = Runtime::get().directory().find(*request.job.uid);
  if (!user)
    request.directory_problem = text(
        "the user directory has not named the groups of uid {} within {} ms; try again shortly",
        *request.job.uid, kDirectoryWait.count());
  request.job.user = user.get();
  return user;
}

Admission decide(const Site& site, Request& request, JobId updated) {
  const Policy& policy = *site.policy;
  request.wants_details = policy.audit;
  Admission admission = admit(site, request);
  if (policy.audit || (policy.rules && policy.rules->has_audits)) {
    const std::string subject = request.before != nullptr
                                    ? text("update of JobId={}", updated)
                                    : text("job '{}'", printable(request.job.name));
    for (const std::string& line : audit_lines(site, request, admission, subject)) log_info(line);
  }
  if (policy.audit)
    admission = request.moves ? admit_without_policy(site, request) : Admission{request.job};
  return admission;
}

int refuse(const Refused& refused, char** message) {
  if (message != nullptr) assign(*message, refused.reason);
  return error_code(refused);
}

/// A job with JOB_PART_ASSIGNED and several reservations is tried only in their partitions.
/// Nor may a reservation's partition take the place of a rule's.
bool gets_mark(const Request& request, const Admission& admission) {
  const std::string& reservations = admission.job.reservation_name;
  if (admission.route.is_automatic) return !has(reservations, ',');
  return admission.edits.has(JobField::kPartition) && request.job.partitions.empty() &&
         reservations.empty();
}

std::optional<RouteNote> note_for(const Site& site, const Request& request,
                                  const Admission& admission, unsigned restarts) {
  if (!is_routed(admission, request.job.partitions)) return std::nullopt;
  return RouteNote{route_stamp(site, restarts), past_route_of(admission), {}};
}

}  // namespace steward
