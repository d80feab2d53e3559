#include "admission/job_changes.hpp"

#include "lang/job_options.hpp"

namespace steward {
namespace {

using Count = std::uint64_t ResourceRequest::*;

constexpr FieldSet kGpuFields{JobField::kGpus, JobField::kGpusPerNode};

Count count_member(JobField field) {
  switch (field) {
    case JobField::kNodes:
      return &ResourceRequest::min_nodes;
    case JobField::kMaxNodes:
      return &ResourceRequest::max_nodes;
    case JobField::kTasks:
      return &ResourceRequest::tasks;
    case JobField::kTasksPerNode:
      return &ResourceRequest::tasks_per_node;
    case JobField::kCpus:
      return &ResourceRequest::cpus;
    case JobField::kCpusPerTask:
      return &ResourceRequest::cpus_per_task;
    case JobField::kCpusPerNode:
      return &ResourceRequest::cpus_per_node;
    case JobField::kThreadsPerCore:
      return &ResourceRequest::threads_per_core;
    case JobField::kMemory:
      return &ResourceRequest::memory_per_node;
    case JobField::kMemPerCpu:
      return &ResourceRequest::memory_per_cpu;
    case JobField::kGpus:
      return &ResourceRequest::gpus;
    case JobField::kGpusPerNode:
      return &ResourceRequest::gpus_per_node;
    default:
      return nullptr;
  }
}

/// Routing matches typed GPUs by these lists.
void list_gpus(Job& job) {
  ResourceRequest& resources = job.resources;
  const std::string name = job.gpu_types.empty() ? "gpu" : "gpu:" + lower(job.gpu_types.front());
  for (const auto& [list, count] : {std::pair(&resources.gres_per_job, resources.gpus),
                                    std::pair(&resources.gres_per_node, resources.gpus_per_node),
                                    std::pair(&resources.gres_per_task, resources.gpus_per_task)}) {
    std::erase_if(*list,
                  [](const Equipment& e) { return e.name == "gpu" || e.name.starts_with("gpu:"); });
    if (count != 0) list->push_back({name, count});
  }
}

void give_count(Job& job, JobField field, std::uint64_t count) {
  ResourceRequest& resources = job.resources;
  if (kMemoryFields.has(field)) {
    resources.memory_per_node = resources.memory_per_cpu = resources.memory_per_gpu = 0;
    resources.all_memory = count == 0;
  }
  resources.*count_member(field) = count;
  if (field == JobField::kNodes) resources.max_nodes = count;
  if (kGpuFields.has(field)) list_gpus(job);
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
  ResourceRequest bare = was;
  bare.cpus = 0;
  if (was.cpus > total_cpus(bare)) return;
  now.cpus = 0;
  now.cpus = std::min<std::uint64_t>(total_cpus(now), largest_amount(JobField::kCpus));
}

/// A count of zero clears the field. A default may not move any other.
bool change_count(Job& job, JobField field, std::uint64_t count, bool is_unset, bool is_default) {
  ResourceRequest& now = job.resources;
  const ResourceRequest was = now;
  if (kGpuFields.has(field)) {
    now.gpus = now.gpus_per_node = now.gpus_per_socket = now.gpus_per_task = 0;
    if (count == 0) now.memory_per_gpu = now.cpus_per_gpu = now.tasks_per_gpu = 0;
    job.gpu_types.resize(std::min<std::size_t>(job.gpu_types.size(), count == 0 ? 0 : 1));
  }
  give_count(job, field, count);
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
  const bool is_lower = (variable_of(field).traits & expr::Variable::kLowerCase) != 0;
  bool is_changed = is_lower ? replace(job.*text_member(field), lower(value))
                             : replace(job.*text_member(field), value);
  // Slurm tries --prefer in place of the constraint.
  if (field == JobField::kConstraint) is_changed = replace(job.prefer, "") || is_changed;
  if (field == JobField::kQos) job.may_replace_qos = false;
  return is_changed;
}

bool change_gpu_type(Job& job, const std::string& type) {
  if (total_gpus(job.resources) == 0) return false;
  if (!replace(job.gpu_types, type.empty() ? Names() : Names{type})) return false;
  list_gpus(job);
  return true;
}

Result<bool> add_terms(std::string& features, const std::string& terms) {
  // Slurm reads from left to right, so whatever follows the last `|` holds for every node.
  const std::string_view last = std::string_view(features).substr(features.find_last_of("|])") + 1);
  const std::string wanted = has(terms, '|') && !has(terms, '[') ? text("({})", terms) : terms;
  const std::string tail = text("{}{}&", last.size() == features.size() ? "&" : "", last);
  if (tail.find(text("&{}&", wanted)) != std::string::npos ||
      text("&{}", features).ends_with("&" + wanted))
    return false;
  return with_terms(features, wanted).map([&](std::string both) {
    features = std::move(both);
    return true;
  });
}

bool has_item(const Job& job, JobField field, const std::string& item, const NodeTable& table) {
  const std::string& list = job.*text_member(field);
  if (field == JobField::kLicenses) {
    const std::vector<Equipment> held = licenses_of(list);
    const std::string name = item.substr(0, item.find_first_of(":=*"));
    return std::any_of(held.begin(), held.end(),
                       [&](const Equipment& e) { return e.name == name; });
  }
  if (field == JobField::kExclude) {
    const Result<NodeSet> nodes = table.resolve(item);
    if (nodes && job.excluded.includes(*nodes)) return true;
  }
  return text(",{},", list).find(text(",{},", item)) != std::string::npos;
}

}  // namespace

FieldSet given_fields(const Job& job) {
  const ResourceRequest& r = job.resources;
  FieldSet given;
  const auto note = [&](JobField field, bool is_given) {
    if (is_given) given.add(field);
  };
  const std::uint64_t tasks_cpus = std::max<std::uint64_t>({r.min_nodes, r.tasks, 1});
  note(JobField::kAccount, !job.account.empty());
  note(JobField::kQos, !job.qos.empty());
  note(JobField::kPartition, !job.partitions.empty());
  note(JobField::kClass, !job.partitions.empty());
  note(JobField::kTime, job.time_limit.has_value());
  note(JobField::kNodes, r.min_nodes != 0);
  note(JobField::kMaxNodes, r.max_nodes != 0);
  note(JobField::kTasks, r.tasks != 0);
  note(JobField::kTasksPerNode, r.tasks_per_node != 0);
  note(JobField::kCpusPerTask, r.cpus_per_task != 0);
  note(JobField::kCpusPerNode, r.cpus_per_node > std::max<std::uint64_t>(r.cpus_per_task, 1));
  note(JobField::kCpus, (r.tasks | r.tasks_per_node | r.cpus_per_task | r.cpus_per_gpu) != 0 ||
                            r.cpus > tasks_cpus || r.cpus_per_node > 1);
  note(JobField::kThreadsPerCore, r.threads_per_core != 0);
  note(JobField::kMemory,
       r.all_memory || (r.memory_per_node | r.memory_per_cpu | r.memory_per_gpu) != 0);
  note(JobField::kMemPerCpu, r.memory_per_cpu != 0);
  note(JobField::kGpus,
       (r.gpus | r.gpus_per_node | r.gpus_per_socket | r.gpus_per_task | r.tasks_per_gpu) != 0);
  note(JobField::kGpusPerNode, r.gpus_per_node != 0);
  note(JobField::kGpuType, !job.gpu_types.empty());
  note(JobField::kExclusive, r.exclusive || job.names_sharing);
  note(JobField::kRequeue, job.requeue.has_value());
  note(JobField::kArraySize, job.array_size != 0);
  note(JobField::kName, !job.name.empty());
  note(JobField::kComment, !job.comment.empty());
  note(JobField::kAdminComment, !job.admin_comment.empty());
  note(JobField::kWckey, !job.wckey.empty());
  note(JobField::kConstraint, !job.features.empty() || !job.prefer.empty());
  note(JobField::kLicenses, !job.licenses.empty());
  note(JobField::kReservation, !job.reservation_name.empty());
  note(JobField::kNodelist, !job.nodelist.empty());
  note(JobField::kExclude, !job.exclude.empty());
  note(JobField::kWorkDir, !job.work_dir.empty());
  note(JobField::kOutput, !job.output.empty());
  note(JobField::kError, !job.error.empty());
  note(JobField::kMailUser, !job.mail_user.empty());
  note(JobField::kWantsMail, job.wants_mail);
  return given;
}

std::string Job::*text_member(JobField field) {
  constexpr std::array<std::pair<JobField, std::string Job::*>, 15> kMembers{{
      {JobField::kName, &Job::name},
      {JobField::kWorkDir, &Job::work_dir},
      {JobField::kAccount, &Job::account},
      {JobField::kQos, &Job::qos},
      {JobField::kComment, &Job::comment},
      {JobField::kAdminComment, &Job::admin_comment},
      {JobField::kWckey, &Job::wckey},
      {JobField::kConstraint, &Job::features},
      {JobField::kLicenses, &Job::licenses},
      {JobField::kReservation, &Job::reservation_name},
      {JobField::kNodelist, &Job::nodelist},
      {JobField::kExclude, &Job::exclude},
      {JobField::kOutput, &Job::output},
      {JobField::kError, &Job::error},
      {JobField::kMailUser, &Job::mail_user},
  }};
  for (const auto& [candidate, member] : kMembers) {
    if (candidate == field) return member;
  }
  return nullptr;
}

void give_field(Job& job, const FieldValue& value) {
  const auto count = static_cast<std::uint64_t>(value.amount);
  if (count_member(value.field) != nullptr) return give_count(job, value.field, count);
  switch (value.field) {
    case JobField::kUid:
      job.uid = static_cast<Uid>(count);
      break;
    case JobField::kGpuType:
      job.gpu_types = split_list(value.text);
      list_gpus(job);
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
    case JobField::kGpuType:
      return change_gpu_type(job, value.text);
    case JobField::kExclusive:
      return replace(job.resources.exclusive, count != 0);
    case JobField::kRequeue:
      return replace(job.requeue, count != 0);
    default:
      break;
  }
  if (count_member(value.field) != nullptr)
    return change_count(job, value.field, count, false, false);
  return text_member(value.field) != nullptr && change_text(job, value.field, value.text);
}

bool default_field(Job& job, const FieldValue& value) {
  const auto count = static_cast<std::uint64_t>(value.amount);
  if (value.field == JobField::kTime && job.time_min > Minutes(count))
    return replace(job.time_limit, job.time_min);
  if (value.field == JobField::kNodes && !job.nodelist.empty()) return false;
  if (count_member(value.field) == nullptr) return set_field(job, value);
  return change_count(job, value.field, count, false, true);
}

bool unset_field(Job& job, JobField field) {
  if (field == JobField::kTime) return replace(job.time_limit, std::nullopt);
  if (field == JobField::kRequeue) return replace(job.requeue, std::nullopt);
  if (count_member(field) == nullptr) return set_field(job, {field});
  if (field == JobField::kMemPerCpu && job.resources.memory_per_cpu == 0) return false;
  return change_count(job, field, 0, true, false);
}

Result<bool> add_to_field(Job& job, const FieldValue& value, const NodeTable& table) {
  if (value.text.empty()) return false;
  if (value.field == JobField::kConstraint) {
    Result<bool> preferred = job.prefer.empty() ? false : add_terms(job.prefer, value.text);
    if (!preferred) return preferred;
    return add_terms(job.features, value.text).map([&](bool is_added) {
      return is_added || *preferred;
    });
  }
  bool is_added = false;
  std::string& list = job.*text_member(value.field);
  for (const std::string& item :
       value.field == JobField::kLicenses ? split_list(value.text) : Names{value.text}) {
    if (has_item(job, value.field, item, table)) continue;
    list += (list.empty() ? "" : ",") + item;
    is_added = true;
  }
  return is_added;
}

std::vector<Equipment> licenses_of(std::string_view list) {
  std::string plain(list);
  std::replace_if(
      plain.begin(), plain.end(), [](char c) { return c == ';' || c == '|'; }, ',');
  std::vector<Equipment> licenses;
  for (const std::string& item : split_list(plain)) {
    const std::size_t end = item.find_first_of(":=*");
    // As Slurm does, which lets a sign or a blank stand before the digits.
    const long long count =
        end == std::string::npos ? 1 : std::strtoll(&item[end + 1], nullptr, 10);
    licenses.push_back({item.substr(0, end), static_cast<std::uint32_t>(count)});
  }
  return licenses;
}

}  // namespace steward
