#include "work.hpp"

#include <deque>
#include <map>
#include <set>

#include "base/format.hpp"
#include "database.hpp"
#include "records.hpp"
#include "requests.hpp"
#include "users.hpp"

namespace steward::simulator {
namespace {

struct Work {  // NOLINT(bugprone-exception-escape): clang-tidy 14 thinks that moving a Json can
               // throw
  Json tag;
  Json runs;    ///< Seconds, or for an array a map of them by task.
  Time ends{};  ///< If set, its first run lasts until then.
};

/// By the id that sbatch would print.
std::map<std::uint32_t, Work> known_work;

std::uint32_t submitted_id(const job_record_t& job) {
  if (job.het_job_id != 0) return job.het_job_id;
  return job.array_job_id != 0 ? job.array_job_id : job.job_id;
}

const Work& work_of(const job_record_t& job) {
  static const Work unknown{nullptr, 0};  // Slurm also makes and ends a record for a refused job.
  const Work* work = lookup(known_work, submitted_id(job));
  return work != nullptr ? *work : unknown;
}

using Request = job_desc_msg_t;

constexpr std::pair<std::string_view, char * Request::*> kTextOptions[] = {
    {"account", &Request::account},
    {"comment", &Request::comment},
    {"constraint", &Request::features},
    {"exclude", &Request::exc_nodes},
    {"licenses", &Request::licenses},
    {"name", &Request::name},
    {"nodelist", &Request::req_nodes},
    {"partition", &Request::partition},
    {"qos", &Request::qos},
    {"reservation", &Request::reservation},
    {"chdir", &Request::work_dir}};

/// `gpu:2,nic` as sbatch sends it.
std::string as_tres(const std::string& gres, const char* before_each = "") {
  Names items = split_list(gres);
  for (std::string& item : items)
    item = text("gres{}{}{}", STEWARD_SLURM_SINCE(23, 11) ? '/' : ':', before_each, item);
  return join(items);
}

bool set_size(Request& request, const std::string& option, const Json& value) {
  if (option == "nodes")
    request.min_nodes = request.max_nodes = value;
  else if (option == "max_nodes")
    request.max_nodes = value;
  else if (option == "ntasks")
    request.num_tasks = value;
  else if (option == "ntasks_per_node")
    request.ntasks_per_node = value;
  else if (option == "cpus_per_task")
    request.cpus_per_task = value;
  else if (option == "threads_per_core")
    request.threads_per_core = value;
  else if (option == "mem")
    request.pn_min_memory = value;
  else if (option == "mem_per_cpu")
    request.pn_min_memory = value.get<std::uint64_t>() | MEM_PER_CPU;
  else if (option == "gres")
    assign(request.tres_per_node, as_tres(value));
  else if (option == "gpus")
    assign(request.tres_per_job, as_tres(value, "gpu:"));
  else if (option == "exclusive")
    request.shared = value.get<bool>() ? JOB_SHARED_NONE : NO_VAL16;
  else
    return false;
  return true;
}

void set_option(Request& request, const std::string& option, const Json& value) {
  const auto* const field =
      std::ranges::find(kTextOptions, option, [](auto& row) { return row.first; });
  if (field != std::end(kTextOptions))
    assign(request.*field->second, value.get<std::string>());
  else if (option == "time")
    request.time_limit = value;
  else if (option == "time_min")
    request.time_min = value;
  else if (option == "begin")
    request.begin_time = value;
  else if (option == "nice")
    request.nice = NICE_OFFSET + value.get<std::uint32_t>();
  else if (option == "requeue")
    request.requeue = value.get<bool>() ? 1 : 0;
  else if (!set_size(request, option, value))
    give_up("a job has the unknown option " + printable(option));
}

/// What sbatch works out by itself from the options.
void derive_size(Request& request) {
  const std::uint32_t nodes = std::max<std::uint32_t>(given(request.min_nodes), 1);
  const std::uint32_t width = std::max<std::uint32_t>(given(request.cpus_per_task), 1);
  if (given(request.num_tasks) == 0 && given(request.ntasks_per_node) != 0 &&
      given(request.min_nodes) != 0)
    request.num_tasks = nodes * request.ntasks_per_node;
  if (given(request.num_tasks) != 0) request.bitflags |= JOB_NTASKS_SET;
  if (given(request.cpus_per_task) != 0) request.bitflags |= JOB_CPUS_SET;
  request.min_cpus = (given(request.num_tasks) != 0 ? request.num_tasks : nodes) * width;
  request.pn_min_cpus = width * std::max<std::uint32_t>(given(request.ntasks_per_node), 1);
}

Request& request_for(const Json& options, const passwd& user) {
  auto& request = slurm_new<Request>();
  slurm_init_job_desc_msg(&request);
  request.user_id = user.pw_uid;
  request.group_id = user.pw_gid;
  request.name = slurm_copy("job");
  request.script = slurm_copy("#!/bin/sh\n");
  request.work_dir = slurm_copy("/");
  request.environment = static_cast<char**>(xcalloc(2, sizeof(char*)));
  request.environment[request.env_size = 0] = slurm_copy("PATH=/bin");
  ++request.env_size;
  for (const auto& [option, value] : options.items()) {
    if (option != "ran_with_qos") {
      set_option(request, option, value);
    } else if (!is_default_qos(user.pw_name, options.value("account", ""), value)) {
      set_option(request, "qos", value);
    }
  }
  derive_size(request);
  return request;
}

/// For a job that was in the queue before the run began.
void make_older(std::uint32_t id, std::time_t eligible) {
  const slurmctld_lock_t locks{READ_LOCK, WRITE_LOCK, READ_LOCK, READ_LOCK, NO_LOCK};
  lock_slurmctld(locks);
  job_record_t* job = find_job_record(id);
  // A limit may keep a job from ageing.
  if (job != nullptr) acct_policy_handle_accrue_time(job, false);
  if (job != nullptr && job->details->accrue_time != 0) {
    job->details->accrue_time = eligible;
    set_job_prio(job);
  }
  unlock_slurmctld(locks);
}

}  // namespace

std::uint32_t submit(const Json& job) {
  const passwd user = user_named(job.at("user"));
  SlurmList parts =
      list_create([](void* part) { slurm_free_job_desc_msg(static_cast<Request*>(part)); });
  for (const Json& options : job.at("parts")) list_append(parts, &request_for(options, user));
  auto* const first = static_cast<Request*>(list_peek(parts));
  if (job.contains("array")) assign(first->array_inx, job["array"].get<std::string>());
  const AsUser as_user(user);
  submit_response_msg_t* reply = nullptr;
  std::uint32_t id = 0;
  if ((list_count(parts) > 1 ? slurm_submit_batch_het_job(parts, &reply)
                             : slurm_submit_batch_job(first, &reply)) != SLURM_SUCCESS ||
      reply == nullptr) {
    record("refusal", {{"tag", job.at("tag")}, {"text", last_refusal()}});
  } else {
#if STEWARD_SLURM_SINCE(25, 11)
    id = reply->step_id.job_id;
#else
    id = reply->job_id;
#endif
    known_work[id] = {job.at("tag"), job.at("runs"),
                      std::chrono::seconds(job.value("ends", std::int64_t{0}))};
    if (job.contains("queued_since")) make_older(id, job["queued_since"]);
    record("submission", {{"tag", job.at("tag")}, {"id", id}});
    slurm_free_submit_response_response_msg(reply);
  }
  list_destroy(parts);
  return id;
}

const Json& tag_of(const job_record_t& job) { return work_of(job).tag; }

Time run_time_of(const job_record_t& job) {
  if (work_of(job).ends > now() && job.restart_cnt == 0) return work_of(job).ends - now();
  const Json& runs = work_of(job).runs;
  return std::chrono::seconds(runs.is_object() ? runs.at(std::to_string(job.array_task_id)) : runs);
}

std::uint32_t job_tagged(const Json& tag) {
  const auto found =
      std::ranges::find_if(known_work, [&](const auto& work) { return work.second.tag == tag; });
  return found == known_work.end() ? 0 : found->first;
}

void forget_purged_jobs() {
  std::set<std::uint32_t> kept;
  for_each_in<job_record_t>(job_list, [&](job_record_t& job) { kept.insert(submitted_id(job)); });
  std::erase_if(known_work, [&](const auto& work) { return !kept.contains(work.first); });
}

}  // namespace steward::simulator
