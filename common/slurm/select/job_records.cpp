#include "slurm/select/job_records.hpp"

#include "slurm/partitions.hpp"

// clang-format off
#define operator operator_field  // NOLINT(readability-identifier-naming)
extern "C" {
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/interfaces/gres.h>
#include <src/interfaces/preempt.h>
#else
#include <src/common/gres.h>
#include <src/slurmctld/preempt.h>
#endif
}
#undef operator
// clang-format on

namespace steward {
namespace {

/// Slurm numbers the nodes of a running job from 0, and those of a mere pick as the cluster does.
std::uint64_t gpus_on(const job_record_t& job, std::uint32_t place, NodeIndex node) {
  const bool is_pick = IS_JOB_PENDING((&job));
  std::uint64_t gpus = 0;
  for_each_in<gres_state_t>(is_pick ? job.gres_list_req : job.gres_list_alloc, [&](auto& gres) {
    const auto* state = static_cast<const gres_job_state_t*>(gres.gres_data);
    if (state == nullptr || view(gres.gres_name) != "gpu") return;
    const std::uint64_t* counts =
        is_pick ? state->gres_cnt_node_select : state->gres_cnt_node_alloc;
    const std::uint32_t at = is_pick ? node : place;
    if (counts != nullptr && at < (is_pick ? state->total_node_cnt : state->node_cnt))
      gpus += given(counts[at]);
  });
  return gpus;
}

}  // namespace

std::vector<part_record_t*> partitions_of(const job_record_t& job) {
  std::vector<part_record_t*> partitions;
  for_each_in<part_record_t>(job.part_ptr_list,
                             [&](part_record_t& partition) { partitions.push_back(&partition); });
  if (partitions.empty() && job.part_ptr != nullptr) partitions.push_back(job.part_ptr);
  return partitions;
}

bool takes_whole_nodes(const job_record_t& job) {
#if STEWARD_SLURM_SINCE(24, 5)
  const bool asks = job.details != nullptr && (job.details->whole_node & WHOLE_NODE_REQUIRED) != 0;
#else
  const bool asks = job.details != nullptr && job.details->whole_node == WHOLE_NODE_REQUIRED;
#endif
  return asks || (job.part_ptr != nullptr && job.part_ptr->max_share == 0);
}

Rank rank_of(const job_record_t& job, const part_record_t* partition) {
  return {partition == nullptr ? 0U : partition->priority_tier, job.priority, job.job_id};
}

JobNeeds needs_of(const job_record_t& job, Claim claim) {
  JobNeeds needs{std::move(claim),
                 resources_of(job),
                 view(job.partition),
                 view(job.details->features),
                 view(job.details->exc_nodes),
                 nodes_of(job.details->req_node_bitmap)};
  if (job.part_ptr_list == nullptr) needs.resources.exclusive = takes_whole_nodes(job);
  return needs;
}

Allocation allocation_of(const job_record_t& job, Claim claim, const NodeSet& nodes) {
  Allocation allocation{std::move(claim), job.end_time, nodes.indexes()};
  job_resources_t* resources = job.job_resrcs;
  if (takes_whole_nodes(job) || resources == nullptr || resources->core_bitmap == nullptr)
    return allocation;
  allocation.is_exclusive =
      (job.details != nullptr && job.details->whole_node != 0) ||
      (job.part_ptr != nullptr && (job.part_ptr->flags & PART_FLAG_EXCLUSIVE_USER) != 0);
  // A job that has lost a node still has it among its resources.
  std::uint32_t place = 0;
  nodes_of(resources->node_bitmap).for_each([&](NodeIndex node) {
    if (nodes.contains(node) && place < resources->nhosts) {
      // A job has its cores to itself, also if it uses only some of their threads.
      const auto cores = static_cast<std::uint64_t>(count_job_resources_node(resources, place));
      const bool has_memory =
          is_memory_counted(slurm_conf) && resources->memory_allocated != nullptr;
      allocation.amounts.push_back({{kCpu, cores * node_record_table_ptr[node]->tpc},
                                    {kGpu, gpus_on(job, place, node)},
                                    {kMem, has_memory ? resources->memory_allocated[place] : 0}});
    }
    ++place;
  });
  return allocation;
}

BorrowerKinds borrower_kinds(const Holders& holders, job_record_t& job, part_record_t* partition) {
  if (holders.borrowers.empty() || partition == nullptr) return 0;
  const BorrowerKinds kinds = holders.kinds_of(
      view(partition->name), job.qos_ptr == nullptr ? "" : view(job.qos_ptr->name));
  if (kinds == 0) return 0;
  std::swap(job.part_ptr, partition);
  const std::uint16_t mode = slurm_job_preempt_mode(&job);
  std::swap(job.part_ptr, partition);
  return mode == PREEMPT_MODE_REQUEUE || mode == PREEMPT_MODE_CANCEL ? kinds : 0;
}

}  // namespace steward
