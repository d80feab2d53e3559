#include "rules/job_changes.hpp"

#include "rules/job_lists.hpp"

namespace steward {
namespace {

/// Where the request keeps a field that is an amount, or null.
std::uint64_t* count_in(ResourceRequest& resources, JobField field) {
  switch (field) {
    case JobField::kMemory:
      return &resources.memory_per_node;
    case JobField::kMemPerCpu:
      return &resources.memory_per_cpu;
    case JobField::kMemPerGpu:
      return &resources.memory_per_gpu;
    case JobField::kCpusPerGpu:
      return &resources.cpus_per_gpu;
    case JobField::kGpus:
    case JobField::kGpusPerJob:
      return &resources.per_job[kGpu];
    case JobField::kGpusPerNode:
      return &resources.per_node[kGpu];
    default:
      return row_of(field).count == nullptr ? nullptr : &(resources.*row_of(field).count);
  }
}

/// All its GPUs are of this type afterwards, or of any.
void give_gpu_type(ResourceRequest& resources, const std::string& type) {
  for (const auto scope : kGresScopes) {
    Tres retyped;
    (resources.*scope).for_each([&](Resource gres, std::uint64_t count) {
      if (gres == kGpu) retyped.add_gres(gres.name(), type, count);
      if (gres.without_type() != kGpu) retyped[gres] = count;
    });
    resources.*scope = std::move(retyped);
  }
}

void give_count(ResourceRequest& resources, JobField field, std::uint64_t count) {
  if (kMemoryFields.has(field)) {
    resources.memory_per_node = resources.memory_per_cpu = resources.memory_per_gpu = 0;
    resources.all_memory = count == 0 && field != JobField::kMemPerGpu;
  }
  *count_in(resources, field) = count;
  if (field == JobField::kNodes) resources.max_nodes = count;
  if (kNodeFields.has(field)) resources.prefers_fewest = false;
}

/// Makes the other counts give way to the one that has changed.
void reconcile_tasks(JobField changed, ResourceRequest& now) {
  if (changed == JobField::kTasks && now.tasks != 0) {
    now.min_nodes = std::min(now.min_nodes, now.tasks);
    now.max_nodes = std::min(now.max_nodes, now.tasks);
  }
  if (changed == JobField::kMaxNodes && now.max_nodes != 0)
    now.min_nodes = std::min(now.min_nodes, now.max_nodes);
  if (now.tasks != 0) now.tasks = std::max(now.tasks, now.min_nodes);
  const std::uint64_t room = now.max_nodes * now.tasks_per_node;
  if (room != 0 && now.tasks > room) {
    if (changed == JobField::kTasksPerNode) {
      now.tasks = room;
    } else {
      now.tasks_per_node = 0;
    }
  }
  if (changed == JobField::kCpusPerTask && now.cpus_per_task != 0) now.cpus_per_gpu = 0;
  if (changed == JobField::kCpusPerGpu && now.cpus_per_gpu != 0) now.cpus_per_task = 0;
  if ((changed == JobField::kTasks && now.tasks != 0) ||
      (changed == JobField::kTasksPerNode && now.tasks_per_node != 0))
    now.tasks_per_gpu = 0;
}

/// Slurm's clients work out the CPUs of the job and of a node from its tasks, and send those too.
void recount_cpus(const ResourceRequest& was, ResourceRequest& now) {
  const auto or_one = [](std::uint64_t count) { return std::max<std::uint64_t>(count, 1); };
  if (was.cpus_per_node != 0 &&
      was.cpus_per_node <= or_one(was.cpus_per_task) * or_one(was.tasks_per_node))
    now.cpus_per_node = or_one(now.cpus_per_task);
  if (was.cpus > std::max({was.cpus_of_tasks(), was.min_nodes * was.cpus_per_node,
                           times(most(was.per_job, was.per_node * or_one(was.min_nodes))[kGpu],
                                 was.cpus_per_gpu)}))
    return;
  now.cpus = std::min<std::uint64_t>(now.cpus_of_tasks(), largest_amount(JobField::kCpus));
}

/// A count of zero clears the field. A default may not move any other.
bool change_count(Job& job, JobField field, std::uint64_t count, bool is_unset, bool is_default) {
  ResourceRequest& now = job.resources;
  // Slurm refuses these two without GPUs.
  if ((field == JobField::kMemPerGpu || field == JobField::kCpusPerGpu) && !now.asks_for_gpus())
    return false;
  const ResourceRequest was = now;
  if (kGpuFields.has(field)) {
    for (const auto scope : kGresScopes) (now.*scope)[kGpu] = 0;
    if (count == 0) now.memory_per_gpu = now.cpus_per_gpu = now.tasks_per_gpu = 0;
  }
  give_count(now, field, count);
  if (kGpuFields.has(field))
    give_gpu_type(now, was.gpu_types().empty() ? "" : was.gpu_types().front());
  if (is_unset && kMemoryFields.has(field)) now.all_memory = false;
  if (kMemoryFields.has(field) || now == was) return now != was;
  const ResourceRequest given = now;
  reconcile_tasks(field, now);
  if (is_default && now != given) {
    now = was;
    return false;
  }
  if (field == JobField::kMaxNodes && count != 0)
    now.min_nodes = std::max<std::uint64_t>(now.min_nodes, 1);
  recount_cpus(was, now);
  return true;
}

template <typename T, typename U>
bool replace(T& field, U&& value) {
  if (field == value) return false;
  field = std::forward<U>(value);
  return true;
}

bool change_text(Job& job, JobField field, const std::string& value) {
  std::string& text = field == JobField::kGresFlags ? job.gres_flags : job.*row_of(field).text;
  bool is_changed =
      (row_of(field).traits & kLower) != 0 ? replace(text, lower(value)) : replace(text, value);
  // Slurm tries --prefer in place of the constraint.
  if (field == JobField::kConstraint) is_changed = replace(job.prefer, "") || is_changed;
  if (field == JobField::kGresFlags)
    job.resources.binds_gres = has(split_list(text), "enforce-binding");
  if (field == JobField::kQos) job.may_replace_qos = false;
  return is_changed;
}

}  // namespace

FieldSet given_fields(const Job& job) {
  const ResourceRequest& r = job.resources;
  FieldSet given;
  const auto note = [&](JobField field, bool is_given) {
    if (is_given) given.add(field);
  };
#define STEWARD_TEXT(id, name, traits, member, slurm) note(JobField::id, !job.member.empty());
#define STEWARD_COUNT(id, name, traits, member, slurm) note(JobField::id, r.member != 0);
  STEWARD_JOB_FIELDS(STEWARD_TEXT, STEWARD_COUNT, STEWARD_SKIP, STEWARD_SKIP)
#undef STEWARD_TEXT
#undef STEWARD_COUNT
  // Slurm's clients send these two for every job.
  given = given - FieldSet{JobField::kCpus, JobField::kCpusPerNode};
  note(JobField::kCpusPerNode, r.cpus_per_node > std::max<std::uint64_t>(r.cpus_per_task, 1));
  note(JobField::kCpus, (r.tasks | r.tasks_per_node | r.cpus_per_task | r.cpus_per_gpu) != 0 ||
                            r.cpus > std::max<std::uint64_t>(r.min_nodes, 1) ||
                            r.cpus_per_node > 1);
  note(JobField::kPartition, !job.partitions.empty());
  note(JobField::kClass, !job.partitions.empty());
  note(JobField::kTime, job.time_limit.has_value());
  note(JobField::kTimeMin, job.time_min.has_value());
  note(JobField::kMemory, r.asks_for_memory());
  note(JobField::kMemPerCpu, r.memory_per_cpu != 0);
  note(JobField::kMemPerGpu, r.memory_per_gpu != 0);
  note(JobField::kCpusPerGpu, r.cpus_per_gpu != 0);
  note(JobField::kGpus, r.asks_for_gpus());
  note(JobField::kGpusPerNode, r.per_node[kGpu] != 0);
  note(JobField::kGpusPerJob, r.per_job[kGpu] != 0);
  note(JobField::kGpuType, r.asks_for_gpus() && !r.gpu_types().empty());
  note(JobField::kGres, r.asks_for_gres());
  note(JobField::kGresFlags, !job.gres_flags.empty());
  note(JobField::kExclusive, r.exclusive || r.keeps_cores || job.names_sharing);
  note(JobField::kRequeue, job.requeue.has_value());
  note(JobField::kArraySize, job.array_size != 0);
  note(JobField::kConstraint, !job.prefer.empty());
  note(JobField::kLicenses, !job.task_licenses.empty());
  note(JobField::kWantsMail, job.wants_mail);
  note(JobField::kSpank, !job.spank_options.empty());
  note(JobField::kHetComponent, job.het_component.has_value());
  return given;
}

void give_field(Job& job, const FieldValue& value) {
  const auto count = static_cast<std::uint64_t>(value.amount);
  if (count_in(job.resources, value.field) != nullptr)
    return give_count(job.resources, value.field, count);
  switch (value.field) {
    case JobField::kUid:
      job.uid = static_cast<Uid>(count);
      break;
    case JobField::kGres:
      job.resources.per_node += gres_amounts(value.text);
      break;
    case JobField::kSpank:
      for (const std::string& option : split_list(value.text)) {
        const std::size_t end = option.find('=');
        job.spank_options.push_back({spank_key(option.substr(0, end)),
                                     end == std::string::npos ? "true" : option.substr(end + 1)});
      }
      break;
    case JobField::kHetComponent:
      job.het_component = static_cast<std::uint32_t>(count);
      break;
    case JobField::kInteractive:
      job.is_interactive = count != 0;
      break;
    case JobField::kWantsMail:
      job.wants_mail = count != 0;
      break;
    case JobField::kArraySize:
      job.array_size = count;
      break;
    case JobField::kArgumentCount:
      job.argument_count = count;
      break;
    case JobField::kArgumentLength:
      job.argument_length = count;
      break;
    default:
      set_field(job, value);
  }
}

Result<void> give_field(Job& job, JobField field, std::string_view written) {
  if (!kOptionFields.has(field)) return fail("{} is no option of a job", name_of(field));
  return parse_field_value(field, written).map([&](const FieldValue& value) {
    give_field(job, value);
  });
}

bool set_field(Job& job, const FieldValue& value) {
  const auto count = static_cast<std::uint64_t>(value.amount);
  switch (value.field) {
    case JobField::kPartition:
    case JobField::kClass:
      return replace(job.partitions, split_list(value.text));
    case JobField::kTime:
      if (job.time_min > Minutes(count)) job.time_min = Minutes(count);
      return replace(job.time_limit, Minutes(count));
    case JobField::kTimeMin:
      return replace(job.time_min, std::min(Minutes(count), job.time_limit.value_or(kUnlimited)));
    case JobField::kGpuType: {
      const ResourceRequest was = job.resources;
      give_gpu_type(job.resources, value.text.substr(0, value.text.find(',')));
      return job.resources != was;
    }
    case JobField::kExclusive:
      if (count == 0 && replace(job.resources.keeps_cores, false)) job.resources.exclusive = true;
      return replace(job.resources.exclusive, count != 0);
    case JobField::kRequeue:
      return replace(job.requeue, count != 0);
    default:
      return count_in(job.resources, value.field) != nullptr
                 ? change_count(job, value.field, count, false, false)
                 : change_text(job, value.field, value.text);
  }
}

bool default_field(Job& job, const FieldValue& value) {
  const auto count = static_cast<std::uint64_t>(value.amount);
  if (value.field == JobField::kTime && job.time_min > Minutes(count))
    return replace(job.time_limit, job.time_min);
  if (value.field == JobField::kNodes && !job.nodelist.empty()) return false;
  if (count_in(job.resources, value.field) == nullptr) return set_field(job, value);
  return change_count(job, value.field, count, false, true);
}

bool unset_field(Job& job, JobField field) {
  if (field == JobField::kTime) return replace(job.time_limit, std::nullopt);
  if (field == JobField::kTimeMin) return replace(job.time_min, std::nullopt);
  if (field == JobField::kRequeue) return replace(job.requeue, std::nullopt);
  const std::uint64_t* count = count_in(job.resources, field);
  if (count == nullptr) return set_field(job, {field});
  // These stand for only one of the ways to ask.
  if (*count == 0 &&
      FieldSet{JobField::kMemPerCpu, JobField::kMemPerGpu, JobField::kGpusPerJob}.has(field))
    return false;
  return change_count(job, field, 0, true, false);
}

std::string redone_text(const Job& job, JobField field) {
  if (field == JobField::kPartition) return join(job.partitions);
  if (field != JobField::kMaxNodes) return job.*row_of(field).text;
  return text("{}{}", job.resources.prefers_fewest ? "<" : "", job.resources.max_nodes);
}

void give_redone_text(Job& job, const FieldValue& value) {
  if (value.field == JobField::kPartition) {
    job.partitions = split_list(value.text);
  } else if (value.field == JobField::kMaxNodes) {
    ResourceRequest& now = job.resources;
    now.prefers_fewest = value.text.starts_with('<');
    now.max_nodes = parse_whole(value.text.substr(now.prefers_fewest ? 1 : 0)).value_or(0);
    if (now.max_nodes != 0) now.max_nodes = std::max(now.max_nodes, now.min_nodes);
  } else {
    job.*row_of(value.field).text = value.text;
  }
}

}  // namespace steward
