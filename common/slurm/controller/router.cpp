#include "slurm/controller/router.hpp"

#include "admission/audit.hpp"
#include "slurm/controller/job_edits.hpp"
#include "slurm/controller/list_keeper.hpp"
#include "slurm/controller/live_records.hpp"
#include "slurm/controller/pbs_jobs.hpp"
#include "slurm/controller/requests.hpp"

namespace steward {
namespace {

int refuse(const Refused& refused, char** message) {
  if (message != nullptr) assign(*message, refused.reason);
  return error_code(refused);
}

/// A job with JOB_PART_ASSIGNED and several reservations is tried only in their partitions.
/// Nor may a reservation's partition take the place of a rule's.
bool gets_mark(const Request& request, const Admission& admission) {
  const std::string& reservations = admission.job.reservation_name;
  if (admission.route.is_automatic) return !has(reservations, ',');
  return admission.edits.has(Edit::kPartition) && request.job.partitions.empty() &&
         reservations.empty();
}

std::optional<RouteNote> note_for(const Site& site, const Request& request,
                                  const Admission& admission, unsigned restarts) {
  if (!is_routed(admission, request.job.partitions)) return std::nullopt;
  return RouteNote{route_stamp(site, restarts), past_route_of(admission), {}};
}

/// What the user named for a job: partitions, a class, or nothing.
Names named_partitions(const Site& site, const job_record_t& record) {
  Names list = split_list(view(record.partition));
  const std::optional<RouteNote> note = route_note_of(site, record);
  if (is_marked(record)) {
    // Real partitions among the names are a rule's choice, which is made again.
    const auto is_real = [&](const std::string& name) {
      return site.cluster->find_partition(name) != nullptr;
    };
    const auto is_class = [&](const std::string& name) {
      return site.policy->class_named(name) != nullptr && !is_real(name);
    };
    return note && std::ranges::all_of(note->route.named, is_class) ? note->route.named : Names();
  }
  const bool is_as_routed =
      note && sorted(note->route.given) == sorted(note->uncut.empty() ? list : note->uncut);
  return is_as_routed ? note->route.named : list;
}

bool changes_placement(const job_desc_msg_t& request) {
  const std::array texts{request.partition,     request.account,         request.qos,
                         request.features,      request.prefer,          request.req_nodes,
                         request.exc_nodes,     request.reservation,     request.tres_per_job,
                         request.tres_per_node, request.tres_per_socket, request.tres_per_task,
                         request.mem_per_tres,  request.cpus_per_tres};
  const std::array numbers{request.time_limit,     request.time_min,  request.min_nodes,
                           request.max_nodes,      request.num_tasks, request.min_cpus,
                           request.pn_min_tmp_disk};
  const std::array shorts{
      request.ntasks_per_node,  request.cpus_per_task,    request.pn_min_cpus,     request.shared,
      request.sockets_per_node, request.cores_per_socket, request.threads_per_core};
  const auto differ = [](const auto& values, auto unset) {
    return std::any_of(values.begin(), values.end(), [&](auto value) { return value != unset; });
  };
  return differ(texts, nullptr) || differ(numbers, NO_VAL) || differ(shorts, NO_VAL16) ||
         request.pn_min_memory != NO_VAL64;
}

/// What is to be done with the request. An audit logs what would be done.
Admission decide(const Site& site, Request& request, JobId updated) {
  Directory::Found user;
  if (needs_user(site)) {
    user = Runtime::get().directory().find(*request.job.uid);
    if (!user)
      request.directory_problem = text(
          "the user directory has not named the groups of uid {} within {} ms; try again shortly",
          *request.job.uid, kDirectoryWait.count());
  }
  request.job.user = user.get();
  request.has_select_wrapper = Runtime::get().plugins().select;
  const Policy& policy = *site.policy;
  request.wants_details = policy.audit;
  Admission admission = admit(site, request);
  if (policy.audit || (policy.rules && policy.rules->has_audits)) {
    const std::string subject = request.before != nullptr
                                    ? text("update of JobId={}", updated)
                                    : text("job '{}'", printable(request.job.name));
    for (const std::string& line : audit_lines(site, request, admission, subject)) log_info(line);
  }
  if (policy.audit) admission = request.moves ? admit_without_policy(site, request) : Admission();
  request.job.user = admission.job.user = nullptr;
  return admission;
}

}  // namespace

int route_submission(job_desc_msg_t& message, Uid submitter, char** note) {
  const auto site = Runtime::get().site();
  const LiveRecords records(submitter);
  Request request{.job = {},
                  .options = options_of(message),
                  .script = view(message.script),
                  .records = &records};
  request.options.ignores_pbs = ignores_pbs(message);
  request.job.uid = message.user_id;
  request.job.submitter = submitter;
  read_request(message, request.job);
  if (const RuleSet* rules = site->policy->rules.get())
    read_details(message, nullptr, rules->uses, request.job);
  const Admission admission = decide(*site, request, 0);
  Runtime::get().tally.count(admission);
  if (admission.refusal) {
    // scrontab does not show the note.
    if ((message.bitflags & CRON_JOB) != 0) {
      log_info(text("a scrontab job of uid {} is refused: {}", message.user_id,
                    admission.refusal->reason));
    }
    return refuse(*admission.refusal, note);
  }
  write_edits(request.job, admission, message);
  mark_pbs_job(message);
  if (gets_mark(request, admission)) message.bitflags |= JOB_PART_ASSIGNED;
  write_route_note(message.spank_job_env, message.spank_job_env_size,
                   note_for(*site, request, admission, 0));
  if (!admission.warnings.empty() && note != nullptr) assign(*note, join(admission.warnings, "\n"));
  return SLURM_SUCCESS;
}

int route_update(job_desc_msg_t& message, job_record_t& record, Uid submitter, char** note) {
  restore_request(message);
  if (record.details == nullptr) return SLURM_SUCCESS;
  const bool is_pending = IS_JOB_PENDING((&record));
  const bool moves = is_pending && changes_placement(message);
  if (!moves && !Runtime::get().in_force()->policy->rules) return SLURM_SUCCESS;
  const auto site = Runtime::get().site();
  const LiveRecords records(submitter);
  ListKeeper::get().settle(record);
  Job before = job_of(record);
  before.partitions = named_partitions(*site, record);
  before.submitter = submitter;
  Request request{.job = before, .before = &before, .records = &records};
  request.placed = split_list(
      view(is_pending || record.part_ptr == nullptr ? record.partition : record.part_ptr->name));
  request.is_pending = is_pending;
  request.moves = moves;
  read_request(message, request.job);
  read_details(message, &record, kAllFields, request.job);
  request.job.submit_host = before.submit_host;
  before.may_replace_qos = request.job.may_replace_qos;
  if (message.priority != NO_VAL && !moves && request.job == before)
    return SLURM_SUCCESS;  // Hold or release.

  const Admission admission = decide(*site, request, record.job_id);
  if (admission.refusal) {
    log_info(
        text("the update of JobId={} is refused: {}", record.job_id, admission.refusal->reason));
    return refuse(*admission.refusal, note);
  }
  for (const std::string& warning : admission.warnings)
    log_info(text("the update of JobId={}: {}", record.job_id, warning));
  if (is_pending && (message.partition != nullptr || admission.edits.has(Edit::kPartition))) {
    const std::string list =
        admission.edits.has(Edit::kPartition) ? partitions_of(admission) : message.partition;
    ListKeeper::get().expect(
        record.job_id,
        {sorted(request.placed), sorted(split_list(list)),
         note_for(*site, request, admission, record.restart_cnt), gets_mark(request, admission)});
  }
  if (admission.edits.empty()) return SLURM_SUCCESS;
  if (record.array_job_id != 0) save_request(message);
  write_edits(request.job, admission, message, &record);
  return SLURM_SUCCESS;
}

}  // namespace steward
