#include "slurm/controller/router.hpp"

#include "admission/route.hpp"
#include "slurm/controller/job_edits.hpp"
#include "slurm/controller/live_records.hpp"
#include "slurm/controller/pbs_jobs.hpp"
#include "slurm/controller/requests.hpp"

namespace steward {
namespace {

constexpr slurmctld_lock_t kCatchUp{READ_LOCK, WRITE_LOCK, READ_LOCK, WRITE_LOCK, NO_LOCK};

int refuse(const Refused& refused, char** message) {
  if (message != nullptr) assign(*message, refused.reason);
  // The clients retry EAGAIN by themselves, and by then Slurm's list has the new member.
  return refused.id == "new_member" ? EAGAIN : error_code(refused.cause);
}

std::string describe(const Admission& admission) {
  if (admission.refusal) return "refuse it: " + admission.refusal->reason;
  const Routed& routed = admission.route;
  if (routed.is_left_alone) return "leave it alone";
  return text("route it to {}{}{}", partition_list(routed),
              routed.time_limit ? " for " + format_time(*routed.time_limit) : "",
              routed.qos ? " with qos " + *routed.qos : "");
}

/// JOB_PART_ASSIGNED is Slurm's own mark for "the user named no partition", and is saved with the
/// job. But a marked job with several reservations is tried only in their partitions.
bool gets_mark(const Admission& admission) {
  return admission.route.is_automatic && !has(admission.job.reservation_name, ',');
}

std::string named_class(const Routed& routed) {
  return routed.is_class_named && routed.is_automatic ? routed.job_class->name : "";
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

/// For an array, Slurm passes one request to us for task after task, with our changes in it.
class Rewrite {
 public:
  void set(char*& field, const std::string& value) {
    field_ = &field;
    original_ = field == nullptr ? std::nullopt : std::optional<std::string>(field);
    value_ = value;
    assign(field, value);
    written_ = field;
  }
  void undo(char*& field) {
    if (std::exchange(field_, nullptr) != &field || field != written_ || view(field) != value_)
      return;
    xfree(field);
    if (original_) assign(field, *original_);
  }

 private:
  char** field_ = nullptr;
  const char* written_ = nullptr;
  std::string value_;
  std::optional<std::string> original_;
};

thread_local Rewrite rewritten_partition;
thread_local Rewrite rewritten_qos;

}  // namespace

Router& Router::get() {
  static auto* const router = new Router;
  return *router;
}

void Router::start() {
  ticker_.start("steward-router", std::chrono::seconds(1),
                [this] { guarded("the router's thread", [this] { catch_up(); }); });
}

Admission Router::decide(const Site& site, Request& request, const std::string& subject) {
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
  Admission admission = admit(site, request);
  if (site.policy->audit) {
    log_info(text("audit: {}: would {}", subject, describe(admission)));
    admission = admit_without_policy(site, request);
  }
  request.job.user = admission.job.user = nullptr;
  return admission;
}

int Router::submit(job_desc_msg_t& message, Uid submitter, char** note) {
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
  const Admission admission = decide(
      *site, request,
      site->policy->audit ? text("job '{}' of uid {}", printable(request.job.name), message.user_id)
                          : "");
  if (admission.refusal) return refuse(*admission.refusal, note);
  write_edits(request.job, admission, message);
  mark_pbs_job(message);
  if (gets_mark(admission)) message.bitflags |= JOB_PART_ASSIGNED;
  if (admission.route.is_class_named)
    note_named_class(message.spank_job_env, message.spank_job_env_size,
                     named_class(admission.route));
  if (!admission.warnings.empty() && note != nullptr) assign(*note, join(admission.warnings, "\n"));
  return SLURM_SUCCESS;
}

Names Router::named_partitions(const job_record_t& record) {
  const std::lock_guard lock(mutex_);
  if (const Reroute* pending = lookup(rerouted_, record.job_id))
    return split_list(pending->named_class);
  return split_list((record.bit_flags & JOB_PART_ASSIGNED) != 0 ? named_class_of(record)
                                                                : view(record.partition));
}

int Router::modify(job_desc_msg_t& message, const job_record_t& record, Uid submitter,
                   char** note) {
  rewritten_partition.undo(message.partition);
  rewritten_qos.undo(message.qos);
  if (!IS_JOB_PENDING((&record)) || record.details == nullptr || !changes_placement(message))
    return SLURM_SUCCESS;
  const auto site = Runtime::get().site();
  const LiveRecords records(submitter);
  Job before = job_of(record);
  before.partitions = named_partitions(record);
  Request request{.job = before, .before = &before, .records = &records};
  read_request(message, request.job);
  request.job.submitter = submitter;
  request.job.submit_host = before.submit_host;
  Admission admission = decide(*site, request, text("update of JobId={}", record.job_id));
  if (admission.refusal) {
    log_info(
        text("the update of JobId={} is refused: {}", record.job_id, admission.refusal->reason));
    return refuse(*admission.refusal, note);
  }
  const std::string list = partition_list(admission.route);
  {
    const std::lock_guard lock(mutex_);
    if (message.partition != nullptr) rerouted_.erase(record.job_id);
    if (gets_mark(admission)) {
      rerouted_[record.job_id] = {list, named_class(admission.route)};
      ticker_.wake();
    }
  }
  if (admission.edits.has(Edit::kQos))
    rewritten_qos.set(message.qos,
                      admission.job.qos.empty() ? default_qos(record) : admission.job.qos);
  if (admission.edits.has(Edit::kPartition)) rewritten_partition.set(message.partition, list);
  const bool is_resized = admission.edits.has(Edit::kResources);
  admission.edits = {};
  if (is_resized) admission.edits.add(Edit::kResources);
  write_edits(request.job, admission, message);
  return SLURM_SUCCESS;
}

void Router::catch_up() {
  {
    const std::lock_guard lock(mutex_);
    if (rerouted_.empty()) return;
  }
  while_serving(kCatchUp, [this] {
    const std::lock_guard lock(mutex_);
    // Slurm takes our new list for the user's own choice, and clears its mark.
    for (const auto& [id, reroute] : rerouted_) {
      job_record_t* job = find_job_record(id);
      if (job == nullptr ||
          sorted(split_list(view(job->partition))) != sorted(split_list(reroute.list)))
        continue;
      job->bit_flags |= JOB_PART_ASSIGNED;
      note_named_class(job->spank_job_env, job->spank_job_env_size, reroute.named_class);
    }
    rerouted_.clear();
  });
}

}  // namespace steward
