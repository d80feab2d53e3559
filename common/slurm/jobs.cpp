#include "slurm/jobs.hpp"

#pragma weak slurm_conf

namespace steward {
namespace {

void read_request(const job_desc_msg_t& request, FieldSet wanted, Job& job) {
  read_texts(request, wanted, job);
  read_sizes(request, job.resources);
  read_memory(request.pn_min_memory, job.resources);
  if (request.partition != nullptr) job.partitions = split_list(request.partition);
  job.may_replace_qos = request.qos == nullptr;
  if (request.shared != NO_VAL16) {
    job.resources.exclusive = request.shared == JOB_SHARED_NONE;
    job.names_sharing = true;
  }
  if (request.requeue != NO_VAL16) job.requeue = request.requeue != 0;
  if (request.tres_per_task != nullptr) job.task_licenses = task_licenses_of(request.tres_per_task);
}

}  // namespace

void read_core_spec(std::uint16_t count, ResourceRequest& resources) {
  // Slurm ignores it without AllowSpecResourcesUsage.
#ifdef CONF_FLAG_ASRU
  resources.keeps_cores = count != INFINITE16 && (slurm_conf.conf_flags & CONF_FLAG_ASRU) != 0;
#else
  resources.keeps_cores = count != INFINITE16 && (slurm_conf.conf_flags & CTL_CONF_ASRU) != 0;
#endif
}

void read_memory(std::uint64_t memory, ResourceRequest& resources) {
  if (memory == NO_VAL64) return;
  const bool per_cpu = (memory & MEM_PER_CPU) != 0;
  resources.all_memory = (memory & ~MEM_PER_CPU) == 0;
  resources.memory_per_cpu = per_cpu ? memory & ~MEM_PER_CPU : 0;
  resources.memory_per_node = per_cpu ? 0 : memory;
}

void read_flags(std::uint64_t flags, ResourceRequest& resources) {
  resources.spreads = (flags & SPREAD_JOB) != 0;
  resources.binds_gres = (flags & GRES_ENFORCE_BIND) != 0;
  resources.prefers_fewest = (flags & USE_MIN_NODES) != 0;
#ifdef JOB_IMPLICIT_MAX_NODES
  if ((flags & JOB_IMPLICIT_MAX_NODES) != 0) resources.max_nodes = 0;
#endif
}

std::string gres_flags_of(std::uint64_t flags) {
  Names names;
  for (const auto& [name, bit] : kGresFlags) {
    if ((flags & bit) != 0) names.emplace_back(name);
  }
  return join(names);
}

std::string task_licenses_of(std::string_view tres) {
  constexpr std::string_view kStart = "license/";
  Names licenses;
  for (const std::string_view item : split(tres, ',')) {
    if (same_word(item.substr(0, kStart.size()), kStart))
      licenses.emplace_back(item.substr(kStart.size()));
  }
  return join(licenses);
}

std::vector<Setting> spank_options_of(std::span<char*> environment) {
  constexpr std::string_view kStart = "_SLURM_SPANK_OPTION_";
  std::vector<Setting> options;
  for (const char* entry : environment) {
    const std::string_view line = view(entry);
    const std::size_t equals = line.find('=');
    if (!line.starts_with(kStart) || equals == std::string_view::npos) continue;
    const std::string_view value = line.substr(equals + 1);
    options.push_back({std::string(line.substr(kStart.size(), equals - kStart.size())),
                       std::string(value.empty() || value == "(null)" ? "true" : value)});
  }
  return options;
}

void read_arguments(std::span<char*> argv, Job& job) {
  for (std::size_t i = 1; i < argv.size() && !job.is_interactive; ++i) {
    ++job.argument_count;
    job.argument_length += view(argv[i]).size();
  }
}

std::uint64_t array_size_of(std::string_view indexes) {
  const auto ranges = split(indexes, ',');
  std::vector<bool> is_task(ranges.size() == 1 ? 0 : slurm_conf.max_array_sz);
  std::uint64_t size = 0;
  for (std::string_view range : ranges) {
    range = range.substr(0, range.find('%'));
    const auto number_at = [&](std::size_t at) {
      const std::string digits(
          range.substr(std::min(range.size(), range.find_first_of("0123456789", at)), 32));
      return std::min<std::uint64_t>(std::strtoull(digits.c_str(), nullptr, 10), NO_VAL);
    };
    const std::uint64_t first = number_at(0);
    const std::uint64_t last = std::max(first, number_at(range.find('-')));
    const std::uint64_t step = std::max<std::uint64_t>(number_at(range.find(':')), 1);
    size += (last - first) / step + 1;
    // A task that is named twice is one task.
    for (std::uint64_t task = first; task <= last && task < is_task.size(); task += step) {
      size -= is_task[task] ? 1 : 0;
      is_task[task] = true;
    }
  }
  return size;
}

Job submitted_job(const job_desc_msg_t& request, FieldSet wanted) {
  Job job;
  read_request(request, wanted | kPlacementFields | FieldSet{JobField::kName}, job);
  read_flags(request.bitflags, job.resources);
  if (is_component(request)) job.het_component = request.het_job_offset;
  job.requeues_by_default = slurm_conf.job_requeue != 0;
  job.is_interactive = request.script == nullptr || *request.script == '\0';
  job.is_immediate = request.immediate != 0;
  if (!view(request.array_inx).empty()) job.array_size = array_size_of(request.array_inx);
  if (wanted.empty()) return job;
  job.gres_flags = gres_flags_of(request.bitflags);
  const std::string_view typed = view(request.submit_line);
  job.steps_name_gpus =
      typed.find("--gpus-per-n") != std::string_view::npos ||
      (job.is_interactive && !typed.substr(0, typed.find(' ')).ends_with("salloc"));
  if (wanted.has(JobField::kSpank))
    job.spank_options = spank_options_of({request.spank_job_env, request.spank_job_env_size});
  read_arguments({request.argv, request.argc}, job);
  return job;
}

void apply_update(const job_desc_msg_t& update, Job& job) {
  ResourceRequest& now = job.resources;
  const std::uint64_t tasks = now.tasks;
  read_request(update, kAllFields, job);
  const bool has_nodes = given(update.min_nodes) != 0;
  if (STEWARD_SLURM_SINCE(23, 11) && has_nodes && update.num_tasks == NO_VAL &&
      now.tasks_per_node != 0 && now.max_nodes <= now.min_nodes)
    now.tasks = now.min_nodes * now.tasks_per_node;
  if (has_nodes && now.tasks != 0) now.tasks = std::max(now.tasks, now.min_nodes);
  // Otherwise the job keeps its count of CPUs, even if its tasks no longer need so many.
  if (update.min_cpus != NO_VAL) return;
  if (given(update.pn_min_cpus) != 0) {
    now.cpus = now.cpus_per_node * std::max<std::uint64_t>(now.min_nodes, 1);
  } else if (STEWARD_SLURM_SINCE(23, 11) && now.tasks != tasks) {
    now.cpus = now.tasks;
  }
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

}  // namespace steward
