#include "slurm/controller/job_edits.hpp"

#include "admission/route.hpp"

namespace steward {
namespace {

#if STEWARD_SLURM_SINCE(23, 11)
constexpr std::string_view kGpuTres = "gres/gpu";
#else
constexpr std::string_view kGpuTres = "gres:gpu";
#endif

template <typename T>
void write_count(std::uint64_t before, std::uint64_t after, T& field) {
  if (after != before) field = after == 0 ? static_cast<T>(~T{0} - 1) : static_cast<T>(after);
}

/// sbatch exports its own reading of a count, and srun takes that up inside the job.
void correct_variable(job_desc_msg_t& request, std::string_view name, std::uint64_t value) {
  const std::string start = text("{}=", name);
  for (std::uint32_t i = 0; value != 0 && i < request.env_size; ++i) {
    if (view(request.environment[i]).starts_with(start))
      assign(request.environment[i], start + std::to_string(value));
  }
}

void write_resources(const ResourceRequest& before, const ResourceRequest& after,
                     job_desc_msg_t& request) {
  write_count(before.min_nodes, after.min_nodes, request.min_nodes);
  write_count(before.max_nodes, after.max_nodes, request.max_nodes);
  write_count(before.tasks, after.tasks, request.num_tasks);
  write_count(before.tasks_per_node, after.tasks_per_node, request.ntasks_per_node);
  write_count(before.cpus, after.cpus, request.min_cpus);
  write_count(before.cpus_per_task, after.cpus_per_task, request.cpus_per_task);
  write_count(before.cpus_per_node, after.cpus_per_node, request.pn_min_cpus);
  write_count(before.memory_per_node, after.memory_per_node, request.pn_min_memory);
  correct_variable(request, "SLURM_NTASKS", after.tasks);
  correct_variable(request, "SLURM_NPROCS", after.tasks);
  correct_variable(request, "SLURM_NTASKS_PER_NODE", after.tasks_per_node);
  if (after.exclusive && !before.exclusive) request.shared = JOB_SHARED_NONE;
  if (after.cpus_per_task > before.cpus_per_task) request.bitflags |= JOB_CPUS_SET;
  if (after.tasks != before.tasks && after.tasks != 0) request.bitflags |= JOB_NTASKS_SET;
  if (after.gpus_per_node != before.gpus_per_node) {
    const std::string_view others = view(request.tres_per_node);
    assign(request.tres_per_node,
           text("{}{}{}:{}", others, others.empty() ? "" : ",", kGpuTres, after.gpus_per_node));
  }
}

}  // namespace

void write_edits(const Job& asked, const Admission& admission, job_desc_msg_t& request) {
  const Job& job = admission.job;
  const Edits& edits = admission.edits;
  const auto write = [&](Edit edit, const std::string& value, char*& field) {
    if (!edits.has(edit)) return;
    xfree(field);
    if (!value.empty()) assign(field, value);
  };
  if (edits.has(Edit::kPartition)) assign(request.partition, partition_list(admission.route));
  if (edits.has(Edit::kTime) && job.time_limit)
    request.time_limit = static_cast<std::uint32_t>(job.time_limit->count());
  write(Edit::kQos, job.qos, request.qos);
  write(Edit::kFeatures, job.features, request.features);
  write(Edit::kPrefer, job.prefer, request.prefer);
  write(Edit::kNodelist, job.nodelist, request.req_nodes);
  if (edits.has(Edit::kResources)) write_resources(asked.resources, job.resources, request);
}

int error_code(Refused::Cause cause) {
  switch (cause) {
    case Refused::Cause::kAccess:
      return ESLURM_ACCESS_DENIED;
    case Refused::Cause::kTime:
      return ESLURM_INVALID_TIME_LIMIT;
    case Refused::Cause::kFeature:
      return ESLURM_INVALID_FEATURE;
    case Refused::Cause::kQos:
      return ESLURM_INVALID_QOS;
    case Refused::Cause::kTryAgain:
      return ESLURM_TRANSITION_STATE_NO_UPDATE;  // The clients would retry EAGAIN without a word.
    case Refused::Cause::kNodes:
      break;
  }
  return ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE;
}

}  // namespace steward
