#include "explain_job.hpp"

#include <filesystem>

#include "admission/job_changes.hpp"
#include "model/gres.hpp"

namespace steward {
namespace {

/// Reads each option that was given, and keeps the first error.
class OptionReader {
 public:
  template <typename Parse, typename Field>
  void read(const char* name, const std::string& value, Parse parse, Field& field) {
    if (value.empty() || !result) return;
    const auto parsed = parse(value);
    if (parsed) {
      field = *parsed;
    } else {
      result = fail("--{}: {}", name, parsed.error().message);
    }
  }
  Result<void> result;
};

/// To sbatch, a time of zero is no limit.
Result<Minutes> parse_limit(const std::string& time) {
  const bool is_zero = time.front() == '0' && time.find_first_not_of("0:-") == std::string::npos;
  return is_zero ? kUnlimited : parse_time(time);
}

/// `4` or `2-4`.
Result<std::pair<std::uint64_t, std::uint64_t>> parse_range(std::string_view range) {
  const auto ends = split(range, '-');
  const auto first = parse_whole(trim(ends.front()));
  const auto last = parse_whole(trim(ends.back()));
  if (ends.size() > 2 || !first || !last || *first > *last)
    return fail("'{}' is neither a number nor a range such as 2-4", printable(range));
  return std::pair(*first, *last);
}

/// The number of tasks in `1,5-9:2%3`.
Result<std::uint64_t> count_tasks(std::string_view array) {
  std::uint64_t count = 0;
  for (const std::string_view item : split(array.substr(0, array.find('%')), ',')) {
    const auto parts = split(item, ':');
    const auto range = parse_range(parts.front());
    const std::uint64_t step = parts.size() == 1 ? 1 : parse_whole(parts.back()).value_or(0);
    if (!range || step == 0) return fail("'{}' is not such as 1-10", printable(array));
    count += (range->second - range->first) / step + 1;
  }
  return count;
}

/// `--gpus` and its kin take `2` or `a100:2`.
Result<std::string> as_gres(const std::string& gpus) {
  Names items = split_list(gpus);
  for (std::string& item : items) {
    if (!parse_whole(split(item, ':').back()))
      return fail("'{}' is not such as 2 or a100:2", printable(gpus));
    item.insert(0, "gpu:");
  }
  return join(items);
}

void add_gres(const std::string& list, std::uint64_t& gpus, std::vector<Equipment>& all, Job& job) {
  gpus += count_gpus(list);
  for (const Gres& gres : parse_gres(list)) {
    if (gres.count == 0) continue;
    all.push_back(
        {text("{}{}{}", gres.name, gres.type.empty() ? "" : ":", lower(gres.type)), gres.count});
    if (gres.name == "gpu" && !gres.type.empty()) add_once(job.gpu_types, std::string(gres.type));
  }
}

void read_size(const JobDescription& given, OptionReader& reader, Job& job) {
  ResourceRequest& resources = job.resources;
  std::pair<std::uint64_t, std::uint64_t> nodes;
  reader.read("nodes", given.nodes, parse_range, nodes);
  std::tie(resources.min_nodes, resources.max_nodes) = nodes;
  reader.read("mem", given.memory, parse_size, resources.memory_per_node);
  reader.read("mem-per-cpu", given.memory_per_cpu, parse_size, resources.memory_per_cpu);
  reader.read("mem-per-gpu", given.memory_per_gpu, parse_size, resources.memory_per_gpu);
  resources.all_memory = !given.memory.empty() && resources.memory_per_node == 0;
  std::array<std::string, 3> gres;
  reader.read("gpus", given.gpus, as_gres, gres[0]);
  reader.read("gpus-per-node", given.gpus_per_node, as_gres, gres[1]);
  reader.read("gpus-per-task", given.gpus_per_task, as_gres, gres[2]);
  add_gres(gres[0], resources.gpus, resources.gres_per_job, job);
  add_gres(gres[1], resources.gpus_per_node, resources.gres_per_node, job);
  add_gres(gres[2], resources.gpus_per_task, resources.gres_per_task, job);
  add_gres(given.gres, resources.gpus_per_node, resources.gres_per_node, job);
  job.names_sharing = resources.exclusive;
}

Result<void> give(const std::string& setting, Job& job) {
  const std::size_t equals = setting.find('=');
  const std::string name = lower(trim(std::string_view(setting).substr(0, equals)));
  const auto field = find_job_field(name);
  if (equals == std::string::npos) return fail("--set: write {}=VALUE", printable(name));
  if (!field || !kOptionFields.has(*field)) {
    return fail("--set: no job's option gives '{}'{}", printable(name),
                suggestion(name, names_of(kOptionFields)));
  }
  return give_field(job, *field, setting.substr(equals + 1)).map_error([&](const Error& error) {
    return Error{text("--set {}: {}", name, error.message)};
  });
}

}  // namespace

std::vector<Flag> job_flags(JobDescription& description) {
  std::vector<Flag> flags;
  const auto add = [&](const std::string& names, auto& field, const char* help = "As for sbatch") {
    flags.push_back({names, &field, help, "", "job"});
  };
  Job& job = description.job;
  add("-A,--account", job.account);
  add("-t,--time", description.time);
  add("--time-min", description.time_min);
  add("-p,--partition", description.partition, "Partitions, or a class");
  add("-q,--qos", job.qos);
  add("-N,--nodes", description.nodes);
  add("--ntasks", job.resources.tasks);
  add("--ntasks-per-node", job.resources.tasks_per_node);
  add("-c,--cpus-per-task", job.resources.cpus_per_task);
  add("--mem", description.memory);
  add("--mem-per-cpu", description.memory_per_cpu);
  add("--mem-per-gpu", description.memory_per_gpu);
  add("-G,--gpus", description.gpus);
  add("--gpus-per-node", description.gpus_per_node);
  add("--gpus-per-task", description.gpus_per_task);
  add("--gres", description.gres);
  add("-C,--constraint", job.features);
  add("--prefer", job.prefer);
  add("-w,--nodelist", job.nodelist);
  add("-x,--exclude", job.exclude);
  add("--reservation", job.reservation_name);
  add("--exclusive", job.resources.exclusive);
  add("-a,--array", description.array);
  add("-J,--job-name", job.name);
  add("--comment", job.comment);
  add("--wckey", job.wckey);
  add("-L,--licenses", job.licenses);
  add("-D,--chdir", job.work_dir);
  add("-o,--output", job.output);
  add("-e,--error", job.error);
  add("--mail-user", job.mail_user);
  add("--requeue", description.requeue);
  add("--no-requeue", description.no_requeue);
  add("--interactive", job.is_interactive, "The job comes from srun or salloc");
  add("--set", description.fields, "FIELD=VALUE, for any field that rules read");
  for (const OptionSpelling& option : kJobOptions)
    add(text("--{}", option.name), description.spank.*option.field, option.help);
  return flags;
}

Result<Job> described_job(const JobDescription& description, const NodeTable& nodes) {
  Job job = description.job;
  job.account = lower(job.account);
  job.partitions = split_list(description.partition);
  if (description.requeue || description.no_requeue) job.requeue = !description.no_requeue;
  std::error_code unknown;
  job.work_dir = job.work_dir.empty() ? std::filesystem::current_path(unknown)
                                      : std::filesystem::absolute(job.work_dir, unknown);
  const auto hosts = [&](const std::string& hostlist) { return nodes.resolve(hostlist); };
  OptionReader reader;
  reader.read("time", description.time, parse_limit, job.time_limit);
  reader.read("time-min", description.time_min, parse_time, job.time_min);
  reader.read("nodelist", job.nodelist, hosts, job.required);
  reader.read("exclude", job.exclude, hosts, job.excluded);
  reader.read("array", description.array, count_tasks, job.array_size);
  read_size(description, reader, job);
  for (const std::string& setting : description.fields) {
    if (reader.result) reader.result = give(setting, job);
  }
  return reader.result.map([&] { return job; });
}

}  // namespace steward
