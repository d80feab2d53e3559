#include "slurm/controller/requests.hpp"

#include "slurm/controller/live_records.hpp"

namespace steward {
namespace {

template <typename T>
void overlay(T value, std::uint64_t& field) {
  if (value != static_cast<T>(~T{0} - 1)) field = given(value);
}

void read_resources(const job_desc_msg_t& request, ResourceRequest& resources) {
  // A job's count of CPUs that only followed from its tasks does not outlast a change of them.
  if (resources.cpus != 0 && (request.num_tasks != NO_VAL || request.cpus_per_task != NO_VAL16 ||
                              request.min_nodes != NO_VAL)) {
    const std::uint64_t cpus = std::exchange(resources.cpus, 0);
    if (cpus > total_cpus(resources)) resources.cpus = cpus;
  }
  overlay(request.min_cpus, resources.cpus);
  overlay(request.ntasks_per_tres, resources.tasks_per_gpu);
  overlay(request.cores_per_socket, resources.cores_per_socket);
  overlay(request.threads_per_core, resources.threads_per_core);
  overlay(request.pn_min_tmp_disk, resources.tmp_disk);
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

/// The tasks of `1-9:2,20%4`.
std::uint64_t array_size_of(std::string_view indexes) {
  std::uint64_t size = 0;
  for (const std::string_view range : split(indexes.substr(0, indexes.find('%')), ',')) {
    const auto number_at = [&](std::size_t at) {
      const std::string digits(
          range.substr(std::min(range.size(), range.find_first_of("0123456789", at)), 32));
      return std::min<std::uint64_t>(std::strtoull(digits.c_str(), nullptr, 10), NO_VAL);
    };
    const std::uint64_t first = number_at(0);
    const std::uint64_t last = std::max(first, number_at(range.find('-')));
    size += (last - first) / std::max<std::uint64_t>(number_at(range.find(':')), 1) + 1;
  }
  return size;
}

/// An update's strings replace the job's one by one.
template <typename Record>
Names gpu_types_of(const Record& record, const job_record_t* fallback) {
  Names types;
  const auto read = [&](const char* tres, char* job_record_t::*member) {
    if (tres == nullptr && fallback != nullptr) tres = fallback->*member;
    for (const Gres& gres : parse_gres(view(tres))) {
      if (gres.name == "gpu" && gres.count > 0 && !gres.type.empty()) types.emplace_back(gres.type);
    }
  };
  read(record.tres_per_node, &job_record_t::tres_per_node);
  read(record.tres_per_job, &job_record_t::tres_per_job);
  read(record.tres_per_socket, &job_record_t::tres_per_socket);
  read(record.tres_per_task, &job_record_t::tres_per_task);
  return sorted(std::move(types));
}

void read_details(const job_record_t& record, Job& job) {
  job.comment = view(record.comment);
  job.admin_comment = view(record.admin_comment);
  // A star marks the user's default.
  if (!view(record.wckey).starts_with('*')) job.wckey = view(record.wckey);
  job.licenses = view(record.licenses);
  job.work_dir = view(record.details->work_dir);
  job.output = view(record.details->std_out);
  job.error = view(record.details->std_err);
  job.mail_user = view(record.mail_user);
  job.gpu_types = gpu_types_of(record, nullptr);
  job.array_size = record.array_recs != nullptr ? record.array_recs->task_cnt : 0;
  if (job.array_size == 0 && record.array_task_id != NO_VAL) job.array_size = 1;
  job.requeue = record.details->requeue != 0;
  job.is_interactive = record.batch_flag == 0;
  job.wants_mail = given(record.mail_type) != 0;
}

}  // namespace

void read_details(const job_desc_msg_t& request, const job_record_t* record, FieldSet wanted,
                  Job& job) {
  const auto read = [&](JobField field, const char* value, std::string& into) {
    if (value != nullptr && wanted.has(field)) into = value;
  };
  read(JobField::kComment, request.comment, job.comment);
  read(JobField::kAdminComment, request.admin_comment, job.admin_comment);
  read(JobField::kLicenses, request.licenses, job.licenses);
  read(JobField::kWorkDir, request.work_dir, job.work_dir);
  read(JobField::kOutput, request.std_out, job.output);
  read(JobField::kError, request.std_err, job.error);
  read(JobField::kMailUser, request.mail_user, job.mail_user);
  if (request.wckey != nullptr) job.wckey = lower(request.wckey);
  if (request.requeue != NO_VAL16) job.requeue = request.requeue != 0;
  if (request.shared != NO_VAL16) job.names_sharing = true;
  if (request.mail_type != NO_VAL16) job.wants_mail = request.mail_type != 0;
  if (record != nullptr || total_gpus(job.resources) != 0)
    job.gpu_types = gpu_types_of(request, record);
  if (record != nullptr) return;
  job.requeues_by_default = slurm_conf.job_requeue != 0;
  job.is_interactive = request.script == nullptr || *request.script == '\0';
  if (!view(request.array_inx).empty()) job.array_size = array_size_of(request.array_inx);
  for (std::uint32_t i = 1; i < request.argc && !job.is_interactive; ++i) {
    ++job.argument_count;
    job.argument_length += view(request.argv[i]).size();
  }
}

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
  read_details(record, job);
  return job;
}

}  // namespace steward
