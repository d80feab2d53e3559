#include "slurm/controller/requests.hpp"

#include "slurm/controller/live_records.hpp"

namespace steward {
namespace {

constexpr std::string_view kClassVariable = "STEWARD_CLASS=";

template <typename T>
void overlay(T value, std::uint64_t& field) {
  if (value != static_cast<T>(~T{0} - 1)) field = given(value);
}

void read_resources(const job_desc_msg_t& request, ResourceRequest& resources) {
  overlay(request.min_nodes, resources.min_nodes);
  overlay(request.max_nodes, resources.max_nodes);
  overlay(request.num_tasks, resources.tasks);
  overlay(request.ntasks_per_node, resources.tasks_per_node);
  overlay(request.cpus_per_task, resources.cpus_per_task);
  overlay(request.pn_min_cpus, resources.cpus_per_node);
  overlay(request.sockets_per_node, resources.sockets_per_node);
  if (resources.max_nodes != 0)
    resources.max_nodes = std::max(resources.max_nodes, resources.min_nodes);
  if (request.shared != NO_VAL16) resources.exclusive = request.shared == JOB_SHARED_NONE;
  if (request.overcommit != NO_VAL8) resources.overcommit = request.overcommit != 0;
  read_memory(request.pn_min_memory, resources);
  read_gpus(request, resources);
}

}  // namespace

void read_request(const job_desc_msg_t& request, Job& job) {
  const auto read = [](const char* value, std::string& field) {
    if (value != nullptr) field = value;
  };
  if (request.account != nullptr) job.account = lower(request.account);
  if (request.time_limit != NO_VAL)
    job.time_limit = request.time_limit == 0 ? kUnlimited : Minutes(request.time_limit);
  if (request.time_min != NO_VAL)
    job.time_min = request.time_min == 0 ? std::nullopt : given_time(request.time_min);
  if (request.partition != nullptr) job.partitions = split_list(request.partition);
  read(request.qos, job.qos);
  job.may_replace_qos = request.qos == nullptr;
  read(request.features, job.features);
  read(request.prefer, job.prefer);
  read(request.req_nodes, job.nodelist);
  read(request.exc_nodes, job.exclude);
  read(request.reservation, job.reservation_name);
  read(request.name, job.name);
  read(request.alloc_node, job.submit_host);
  read_resources(request, job.resources);
}

JobOptions options_of(const job_desc_msg_t& request) {
  JobOptions options;
  for (std::uint32_t i = 0; i < request.spank_job_env_size; ++i) {
    const std::string_view line = view(request.spank_job_env[i]);
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    for (const OptionSpelling& option : kJobOptions) {
      if (line.substr(0, equals) == variable_of(option))
        options.*option.field = line.substr(equals + 1);
    }
  }
  return options;
}

Job job_of(const job_record_t& record) {
  Job job;
  job.uid = record.user_id;
  job.account = lower(view(record.account));
  job.time_limit = given_time(record.time_limit);
  if (record.time_min != 0) job.time_min = given_time(record.time_min);
  job.qos = qos_of(record);
  job.resources = resources_of(record);
  job.features = view(record.details->features);
  job.prefer = view(record.details->prefer);
  job.nodelist = view(record.details->req_nodes);
  job.exclude = view(record.details->exc_nodes);
  job.reservation_name = view(record.resv_name);
  job.name = view(record.name);
  job.submit_host = view(record.alloc_node);
  return job;
}

std::string named_class_of(const job_record_t& record) {
  for (const char* line : std::span(record.spank_job_env, record.spank_job_env_size)) {
    if (view(line).starts_with(kClassVariable)) return line + kClassVariable.size();
  }
  return "";
}

void note_named_class(char**& environment, std::uint32_t& size, const std::string& name) {
  const std::string note = text("{}{}", kClassVariable, name);
  for (char*& line : std::span(environment, size)) {
    if (view(line).starts_with(kClassVariable)) return assign(line, note);
  }
  if (name.empty()) return;
  xrecalloc(environment, size + 2, sizeof(char*));
  environment[size++] = slurm_copy(note);
}

}  // namespace steward
