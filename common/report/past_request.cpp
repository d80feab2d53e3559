#include "report/past_request.hpp"

namespace steward {
namespace {

using Words = std::vector<std::string_view>;

/// What follows `-p` or `--partition`, in any of getopt's forms. The line has lost its quotes, and
/// ends with the script's own arguments, so this is a hint and never the job's value.
std::optional<std::string_view> option_in(const Words& words, std::string_view letter,
                                          std::string_view name) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == letter || word == name) return i + 1 < words.size() ? words[i + 1] : "";
    if (word.starts_with(name) && word[name.size()] == '=') return word.substr(name.size() + 1);
    if (word.starts_with(letter)) return word.substr(letter.size());
  }
  return std::nullopt;
}

bool is_routed_or_default(const Site& site, const std::vector<const Partition*>& placed) {
  const auto is_routings = [&](const Partition* partition) {
    const ManagedPartition* managed = site.managed_named(partition->name);
    return managed != nullptr && !managed->is_adopted && managed->job_class == nullptr;
  };
  return (placed.size() == 1 && placed.front()->is_default) ||
         std::ranges::any_of(placed, is_routings);
}

void read_resources(const PastJob& past, const Partition& partition, ResourceRequest& resources) {
  resources.min_nodes = past.asked_nodes > 1 ? past.asked_nodes : 0;
  resources.cpus = past.asked_cpus > 1 ? past.asked_cpus : 0;
  resources.per_job[kGpu] = past.asked_gpus;
  if (past.memory_per_node != partition.memory.per_node)
    resources.memory_per_node = past.memory_per_node;
  if (past.memory_per_cpu != partition.memory.per_cpu)
    resources.memory_per_cpu = past.memory_per_cpu;
}

void read_texts(const PastJob& past, Job& job) {
  job.account = lower(past.account);
  job.name = past.name;
  job.features = past.constraint;
  job.reservation_name = past.reservation;
  job.work_dir = past.work_dir;
  job.wckey = past.wckey;
  job.comment = past.comment;
  job.licenses = past.licenses;
  job.output = past.output;
  job.error = past.error;
}

FieldSet unknown_fields(const PastJob& past, const HistoryScope& scope, bool knows_command) {
  FieldSet unknown = missing_fields(scope);
  if (!knows_command) unknown.add(JobField::kInteractive);
  if (scope.has_gpus && past.asked_gpus == 0)
    unknown = unknown - kGpuFields -
              FieldSet{JobField::kGpuType, JobField::kCpusPerGpu, JobField::kMemPerGpu};
  if (past.asked_cpus == 1) {
    unknown = unknown - FieldSet{JobField::kTasks, JobField::kTasksPerNode, JobField::kCpusPerTask,
                                 JobField::kCpusPerNode};
  }
  return unknown;
}

}  // namespace

bool named_its_partition(std::string_view partitions, std::string_view command_line,
                         bool is_routed_or_default) {
  const auto typed = option_in(split(command_line, ' '), "-p", "--partition");
  return !is_routed_or_default ||
         (typed && (*typed == partitions || has(split(*typed, ','), partitions)));
}

bool typed_its_nodes(std::string_view command_line) {
  return option_in(split(command_line, ' '), "-N", "--nodes").has_value();
}

bool gave_its_time(std::optional<Minutes> limit, std::string_view command_line,
                   const Partition& partition) {
  return limit != partition.default_time.value_or(partition.max_time) ||
         option_in(split(command_line, ' '), "-t", "--time");
}

FieldSet missing_fields(const HistoryScope& scope) {
  constexpr FieldSet kRecorded{JobField::kAccount,   JobField::kQos,
                               JobField::kPartition, JobField::kPartitionMaxTime,
                               JobField::kClass,     JobField::kTime,
                               JobField::kNodes,     JobField::kCpus,
                               JobField::kMemory,    JobField::kMemPerCpu,
                               JobField::kGpus,      JobField::kInteractive,
                               JobField::kName,      JobField::kComment,
                               JobField::kWckey,     JobField::kConstraint,
                               JobField::kLicenses,  JobField::kReservation,
                               JobField::kWorkDir,   JobField::kOutput,
                               JobField::kError,     JobField::kUpdating};
  FieldSet missing = kAllFields - kUserFields - kRecorded;
  if (!scope.has_gpus) missing.add(JobField::kGpus);
  if (!scope.has_comments) missing.add(JobField::kComment);
  if (!scope.has_licenses) missing.add(JobField::kLicenses);
  if (!scope.has_output_paths) missing |= {JobField::kOutput, JobField::kError};
  return missing;
}

Request request_behind(const PastJob& past, const Identity* user,
                       const std::vector<const Partition*>& placed, const Site& site,
                       const Records& records, const HistoryScope& scope) {
  Request request;
  request.records = &records;
  request.enforces_audits = true;
  Job& job = request.job;
  job.user = user;
  job.uid = past.uid;
  read_texts(past, job);
  const Partition& partition = *placed.front();
  read_resources(past, partition, job.resources);

  const Words words = split(past.command_line, ' ');
  const std::string_view command = words.front().substr(words.front().rfind('/') + 1);
  job.is_interactive = command == "srun" || command == "salloc";
  request.unknown = unknown_fields(past, scope, job.is_interactive || command == "sbatch");
  if (named_its_partition(past.partition, past.command_line, is_routed_or_default(site, placed)))
    job.partitions = split_list(past.partition);
  if (gave_its_time(past.time_limit, past.command_line, partition))
    job.time_limit = past.time_limit;
  const auto association = records.association(job, partition.name);
  if (past.qos != (association ? association->default_qos : "normal") ||
      option_in(words, "-q", "--qos"))
    job.qos = past.qos;
  return request;
}

}  // namespace steward
