#include <span>

#include "pbs/node_file.hpp"
#include "pbs/pbs_chunks.hpp"
#include "pbs/pbs_script.hpp"

#include "slurm/controller/pbs_jobs.hpp"

namespace steward {
namespace {

/// The `NAME=value` line of the job's environment, or null.
char** find_variable(const job_desc_msg_t& request, std::string_view name) {
  for (char*& line : std::span(request.environment, request.env_size)) {
    if (view(line).starts_with(name) && line[name.size()] == '=') return &line;
  }
  return nullptr;
}

void set_variable(job_desc_msg_t& request, std::string_view name, std::uint64_t value) {
  const std::string line = text("{}={}", name, value);
  if (char** found = find_variable(request, name)) return assign(*found, line);
  xrecalloc(request.environment, request.env_size + 2, sizeof(char*));
  request.environment[request.env_size++] = slurm_copy(line);
}

/// Zero if Slurm is free to spread the tasks.
std::uint64_t tasks_on_each_node(const job_desc_msg_t& request) {
  const std::uint64_t tasks = given(request.num_tasks);
  const std::uint64_t each = given(request.ntasks_per_node);
  if (tasks == 0) return std::max<std::uint64_t>(each, 1);
  return tasks == each * given(request.min_nodes) ? each : 0;
}

}  // namespace

bool ignores_pbs(const job_desc_msg_t& request) {
  if (view(request.script).find("#PBS") == std::string_view::npos) return false;
  if (request.submit_line == nullptr || has_ignore_pbs(request.submit_line)) return true;
  char** variable = find_variable(request, "SBATCH_IGNORE_PBS");
  if (variable == nullptr) return false;
  const std::string_view value = view(*variable).substr(view(*variable).find('=') + 1);
  return value.empty() || same_word(value, "yes") || parse_whole(value).value_or(0) != 0;
}

void mark_pbs_job(job_desc_msg_t& request) {
  const PbsScript script = read_pbs_script(view(request.script));
  if ((!script.nodes && !script.select) || request.env_size == 0) return;
  set_variable(request, kPbsTasksVariable, tasks_on_each_node(request));
  if (!script.select || script.is_ignored || ignores_pbs(request)) return;
  const Result<Chunks> chunks = parse_chunks(*script.select);
  if (chunks && chunks->front().threads != 0)
    set_variable(request, "OMP_NUM_THREADS", chunks->front().threads);
}

}  // namespace steward
