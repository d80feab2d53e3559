#include "slurm/controller/decision.hpp"

#include "admission/audit.hpp"
#include "slurm/controller/job_edits.hpp"
#include "slurm/controller/list_keeper.hpp"

namespace steward {

std::optional<Refused> refusal_of_long_lists(const job_desc_msg_t& message) {
  constexpr std::size_t kLongestTres = 1024;
  constexpr std::size_t kLongestArray = 4096;
  const std::array lists{message.tres_per_job, message.tres_per_node, message.tres_per_socket,
                         message.tres_per_task};
  const bool has_long_tres =
      std::ranges::any_of(lists, [](const char* list) { return view(list).size() > kLongestTres; });
  if (!has_long_tres && view(message.array_inx).size() <= kLongestArray) return std::nullopt;
  return Refused{
      Refused::Cause::kAccess, "too_many_entries",
      text("a list of {} can have at most {} bytes", has_long_tres ? "GRES" : "array tasks",
           has_long_tres ? kLongestTres : kLongestArray)};
}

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
  std::string stamp = route_stamp(site, restarts);
  if (admission.route.falls_back) {
    stamp += kOnTrial;
    ListKeeper::get().expect_trial();
  }
  return RouteNote{std::move(stamp), past_route_of(admission), {}};
}

}  // namespace steward
