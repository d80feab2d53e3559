#include "slurm/client/queued_job.hpp"

#include "slurm/client/privacy.hpp"
#include "slurm/glue.hpp"

extern "C" {
#include <src/common/slurm_protocol_defs.h>
#if STEWARD_SLURM_SINCE(24, 5)
#include <src/common/job_state_reason.h>
#endif
}

namespace steward {
namespace {

JobId id_of(const slurm_job_info_t& info) {
#if STEWARD_SLURM_SINCE(25, 11)
  return info.step_id.job_id;
#else
  return info.job_id;
#endif
}

std::string reason_of(const slurm_job_info_t& info) {
  const auto reason = static_cast<job_state_reason>(info.state_reason);
#if STEWARD_SLURM_SINCE(24, 5)
  return job_state_reason_string(reason);
#else
  return job_reason_string(reason);
#endif
}

/// With an array's id or a het job's, the answer has all their parts.
int load_job(job_info_msg_t** message, JobId id) {
#if STEWARD_SLURM_SINCE(26, 5)
  slurm_step_id_t step{};
  step.job_id = id;
  step.step_id = step.step_het_comp = NO_VAL;
  return (slurm_load_job)(message, step, SHOW_ALL);
#else
  return slurm_load_job(message, id, SHOW_ALL);
#endif
}

bool has_task(const slurm_job_info_t& info, std::uint64_t task) {
  auto* waiting = static_cast<bitstr_t*>(info.array_bitmap);
  const auto bit = static_cast<bitoff_t>(task);
  return info.array_task_id == task ||
         (waiting != nullptr && bit < bit_size(waiting) && bit_test(waiting, bit) != 0);
}

QueueState state_of(const slurm_job_info_t& info) {
  return {.state = job_state_string(info.job_state),
          .is_pending = IS_JOB_PENDING((&info)),
          .reason = reason_of(info),
          .reason_detail = std::string(view(info.state_desc)),
          .dependency = std::string(view(info.dependency)),
          .licenses = std::string(view(info.licenses)),
          .planned_nodes = std::string(view(info.sched_nodes)),
          .array_limit = info.array_max_tasks,
          .eligible = info.eligible_time,
          .start = info.start_time,
          .end = info.end_time};
}

}  // namespace

Result<QueuedJob> load_queued_job(const std::string& name) {
  const std::string_view whole = trim(name);
  const std::size_t mark = whole.find_first_of("_+");
  const auto id = parse_whole(whole.substr(0, mark));
  const auto part = mark == std::string::npos ? id : parse_whole(whole.substr(mark + 1));
  if (!id || !part || *id >= NO_VAL)
    return fail("'{}' is not a job's id, such as 7, 7_2 or 7+1, nor a script", printable(name));
  job_info_msg_t* message = nullptr;
  if (load_job(&message, static_cast<JobId>(*id)) != SLURM_SUCCESS &&
      errno != ESLURM_INVALID_JOB_ID) {
    return fail("cannot load job {}: {}", whole, slurm_strerror(errno));
  }
  const std::unique_ptr<job_info_msg_t, void (*)(job_info_msg_t*)> owner(message,
                                                                         slurm_free_job_info_msg);
  for (std::uint32_t i = 0; message != nullptr && i < message->record_count; ++i) {
    const slurm_job_info_t& info = message->job_array[i];
    const bool is_meant = mark == std::string::npos ? id_of(info) == *id
                          : whole[mark] == '_'      ? has_task(info, *part)
                                                    : info.het_job_offset == *part;
    if (is_meant) return QueuedJob{id_of(info), split_list(view(info.partition)), state_of(info)};
  }
  return fail("the controller has no job {}{}; sacct shows jobs that ended some time ago", whole,
              is_hidden(Private::kJobs) ? " that you may see" : "");
}

Result<NodeSet> load_busy_nodes(const NodeTable& nodes) {
  node_info_msg_t* message = nullptr;
  if (slurm_load_node(0, &message, SHOW_ALL) != SLURM_SUCCESS)
    return fail("cannot load the nodes: {}", slurm_strerror(errno));
  const std::unique_ptr<node_info_msg_t, void (*)(node_info_msg_t*)> owner(
      message, slurm_free_node_info_msg);
  NodeSet busy;
  for (const node_info_t& node : std::span(message->node_array, message->record_count)) {
    const std::uint32_t state = node.node_state & NODE_STATE_BASE;
    const auto index = nodes.find(view(node.name));
    if (index && (state == NODE_STATE_ALLOCATED || state == NODE_STATE_MIXED)) busy.insert(*index);
  }
  return busy;
}

}  // namespace steward
