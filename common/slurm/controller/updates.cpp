// `scontrol update job`.

#include "limits/look_up.hpp"
#include "rules/job_changes.hpp"
#include "slurm/controller/decision.hpp"
#include "slurm/controller/job_edits.hpp"
#include "slurm/controller/list_keeper.hpp"
#include "slurm/controller/live_records.hpp"
#include "slurm/controller/router.hpp"
#include "slurm/controller/shared_update.hpp"
#include "slurm/controller/stored_jobs.hpp"
#include "slurm/controller/update_halves.hpp"

namespace steward {
namespace {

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

/// Those of the record's het job that Slurm would still update, or none.
std::vector<job_record_t*> components_of(const job_record_t& record) {
  std::vector<job_record_t*> all;
  const job_record_t* leader =
      record.het_job_id == 0 ? nullptr : find_job_record(record.het_job_id);
  if (leader == nullptr) return all;
  // Slurm is walking the leader's list, whose lock some releases hold meanwhile.
  for (const std::string& id :
       slurm_expand_hosts(text("j[{}]", view(leader->het_job_id_set))).value_or(Names())) {
    job_record_t* one = find_job_record(static_cast<JobId>(parse_whole(id.substr(1)).value_or(0)));
    if (one != nullptr && one->details != nullptr && !IS_JOB_FINISHED(one)) all.push_back(one);
  }
  std::ranges::sort(all, {}, &job_record_t::het_job_offset);
  return all;
}

/// As opposed to `7+0`, or the id of a later component.
bool is_for_all_components(const job_desc_msg_t& message, const job_record_t& record) {
  return record.het_job_id != 0 && parse_whole(view(message.job_id_str)) == record.het_job_id;
}

/// One record's part of an update.
struct Update {
  Update(const Site& site, const job_desc_msg_t& message, job_record_t& record, Uid submitter,
         const std::vector<Job>& others)
      : records(submitter) {
    ListKeeper::get().settle(record);
    before = job_of(record);
    before.partitions = named_partitions(site, record);
    before.submitter = submitter;
    before.may_replace_qos = message.qos == nullptr;
    before.counted_in = split_list(view(record.partition));
    // Routing chooses such a memory anew, for the job as it will be.
    is_memory_routed =
        IS_JOB_PENDING((&record)) && changes_placement(message) && has_routed_memory(record);
    if (is_memory_routed) {
      before.resources.memory_per_node = before.resources.memory_per_cpu = 0;
      before.resources.all_memory = false;
    }
    if (record.het_job_id != 0) before.other_components = &others;
    request.job = before;
    request.is_pending = IS_JOB_PENDING((&record));
    request.moves = request.is_pending && changes_placement(message);
    request.placed =
        split_list(view(request.is_pending || record.part_ptr == nullptr ? record.partition
                                                                         : record.part_ptr->name));
    apply_update(message, request.job);
    request.own_values = noted = read_own_values(record, before);
    // What the update gives is the user's own from now on.
    std::erase_if(request.own_values, [&](const FieldValue& own) {
      if (own.field != JobField::kMaxNodes)
        return redone_text(request.job, own.field) != redone_text(before, own.field);
      if (message.max_nodes != NO_VAL)
        request.job.resources.prefers_fewest = own.text.starts_with('<');
      return message.max_nodes != NO_VAL;
    });
    is_hold = message.priority != NO_VAL && !request.moves && request.job == before;
    if (!is_hold) user = find_user(site, request);
  }

  LiveRecords records;
  Job before;
  std::vector<FieldValue> noted;
  Request request{.job = {}, .before = &before, .records = &records};
  Directory::Found user;
  bool is_memory_routed = false;
  bool is_hold = false;  ///< Or a release.
};

/// Slurm goes on to the next component when one is refused. So all are judged before the first.
std::optional<Refused> refusal_of_any(const Site& site, const job_desc_msg_t& message,
                                      const std::vector<job_record_t*>& components, Uid submitter) {
  if (site.policy->audit) return std::nullopt;
  std::vector<Job> results;
  // First each beside the earlier ones, as it will be edited; then beside all the others.
  for (std::size_t i = 0; i < components.size() * (site.policy->rules ? 2 : 1); ++i) {
    const std::size_t place = i % components.size();
    std::vector<Job> others = results;
    if (place != i) others.erase(others.begin() + static_cast<std::ptrdiff_t>(place));
    const Update update(site, message, *components[place], submitter, others);
    if (update.is_hold) break;
    const Admission admission = admit(site, update.request);
    if (admission.refusal) return admission.refusal;
    if (place == i) results.push_back(as_component(admission));
  }
  return std::nullopt;
}

std::optional<Refused> edit(const Site& site, job_desc_msg_t& message, job_record_t& record,
                            Uid submitter) {
  const std::vector<job_record_t*> components = components_of(record);
  const bool is_for_all = is_for_all_components(message, record);
  if (is_for_all && !components.empty() && components.front() == &record) {
    if (auto refusal = refusal_of_any(site, message, components, submitter)) return refusal;
  }
  std::vector<Job> others;
  for (const job_record_t* other : components) {
    if (other == &record || (is_for_all && other->het_job_offset > record.het_job_offset)) continue;
    others.push_back(job_of(*other));
    others.back().partitions = split_list(view(other->partition));
    look_up_names(site, LiveRecords(submitter), others.back());
  }
  Update update(site, message, record, submitter, others);
  if (update.is_hold) return std::nullopt;
  Request& request = update.request;
  const Admission admission = decide(site, request, record.job_id);
  if (admission.refusal) return admission.refusal;
  write_edits(request.job, admission, message, &record);
  if (site.policy->rules && !site.policy->audit && !admission.is_exempt) {
    if (auto refusal = refusal_of_halves(site, request, admission, message, record)) return refusal;
    write_own_values(record.spank_job_env, record.spank_job_env_size, admission);
    keep_own_values(record, update.before, update.noted);
  }
  // No update has a field for this flag. One that the user gave stays, since Slurm may yet refuse.
  const auto limit = std::ranges::find(update.noted, JobField::kMaxNodes, &FieldValue::field);
  if (limit != update.noted.end() && !limit->text.starts_with('<'))
    record.bit_flags &= ~USE_MIN_NODES;
  if (admission.job.resources.prefers_fewest) record.bit_flags |= USE_MIN_NODES;
  if (!admission.job.resources.spreads) record.bit_flags &= ~SPREAD_JOB;
  for (const std::string& warning : admission.warnings)
    log_info(text("the update of JobId={}: {}", record.job_id, warning));
  if (request.is_pending && message.partition != nullptr) {
    ListKeeper::get().expect(
        record.job_id,
        {sorted(request.placed), sorted(split_list(message.partition)),
         note_for(site, request, admission, record.restart_cnt), gets_mark(request, admission),
         admission.route.memory, update.is_memory_routed && message.pn_min_memory == NO_VAL64});
  }
  return std::nullopt;
}

/// From 23.11 to 24.11, any update would raise a job's tasks to --ntasks-per-node on every node.
void keep_tasks(job_desc_msg_t& message, const job_record_t& record) {
  const JobDetails& details = *record.details;
  if (STEWARD_SLURM_SINCE(23, 11) && !STEWARD_SLURM_SINCE(25, 5) && message.num_tasks == NO_VAL &&
      message.min_nodes == NO_VAL && message.ntasks_per_node == NO_VAL16 &&
      details.ntasks_per_node != 0 && (record.bit_flags & JOB_NTASKS_SET) != 0)
    message.num_tasks = details.num_tasks;
}

}  // namespace

int route_update(job_desc_msg_t& message, job_record_t& record, Uid submitter, char** note) {
  if (const std::optional<Refused> refusal = restore_request(message))
    return refuse(*refusal, note);
  if (record.details == nullptr) return SLURM_SUCCESS;
  if (const auto refusal = refusal_of_long_lists(message)) return refuse(*refusal, note);
  const bool moves = IS_JOB_PENDING((&record)) && changes_placement(message);
  if (!moves && !Runtime::get().in_force()->policy->rules) return SLURM_SUCCESS;
  if (record.array_job_id != 0 || record.het_job_id != 0) save_request(message);
  const std::optional<Refused> refusal = edit(*Runtime::get().site(), message, record, submitter);
  if (!refusal && Runtime::get().in_force()->policy->rules) keep_tasks(message, record);
  if (!refusal) return SLURM_SUCCESS;
  log_info(text("the update of JobId={} is refused: {}", record.job_id, refusal->reason));
  if (is_for_all_components(message, record)) save_request(message, refusal);
  return refuse(*refusal, note);
}

}  // namespace steward
