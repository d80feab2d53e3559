#include "slurm/select/job_records.hpp"

#include "slurm/partitions.hpp"
#include "slurm/select/stock.hpp"

// clang-format off
#define operator operator_field  // NOLINT(readability-identifier-naming)
extern "C" {
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/interfaces/gres.h>
#include <src/interfaces/preempt.h>
#include <src/interfaces/topology.h>
#else
#include <src/common/gres.h>
#include <src/slurmctld/preempt.h>
#endif
}
#undef operator
// clang-format on

namespace steward {
namespace {

struct Gpus {
  Tres whole;
  std::uint64_t shared = 0;  ///< A bit for each.
};

/// The types of so many of the node's GPUs. `bits` may be null.
Tres types_on(NodeIndex node, bitstr_t* bits, std::uint64_t count) {
  Tres types;
  const auto add = [&](const char* type, std::uint64_t most) {
    if (type == nullptr || most == 0 || count == 0) return;
    types[Resource(text("gpu:{}", type))] += std::min(most, count);
    count = minus(count, most);
  };
  for_each_in<gres_state_t>(node_record_table_ptr[node]->gres_list, [&](const gres_state_t& gres) {
    const auto* gpus = static_cast<const gres_node_state_t*>(gres.gres_data);
    if (gpus == nullptr || view(gres.gres_name) != "gpu") return;
    for (std::size_t i = 0;
         bits != nullptr && gpus->topo_gres_bitmap != nullptr && i < gpus->topo_cnt; ++i) {
      bitstr_t* group = gpus->topo_gres_bitmap[i];
      if (group != nullptr && bit_size(group) == bit_size(bits))
        add(gpus->topo_type_name[i], static_cast<std::uint64_t>(bit_overlap(group, bits)));
    }
    // A node that has not registered has no device files yet.
    for (std::size_t i = 0; i < gpus->type_cnt; ++i)
      add(gpus->type_name[i], gpus->type_cnt_avail[i]);
  });
  return types;
}

/// Slurm numbers the nodes of a running job from 0, and those of a mere pick as the cluster does.
Gpus gpus_on(const job_record_t& job, std::uint32_t place, NodeIndex node, bool by_type) {
  const bool is_pick = IS_JOB_PENDING((&job));
  Gpus gpus;
  for_each_in<gres_state_t>(is_pick ? job.gres_list_req : job.gres_list_alloc, [&](auto& gres) {
    const auto* state = static_cast<const gres_job_state_t*>(gres.gres_data);
    const std::uint32_t at = is_pick ? node : place;
    if (state == nullptr || at >= (is_pick ? state->total_node_cnt : state->node_cnt)) return;
    const std::string_view name = view(gres.gres_name);
    const std::uint64_t* counts =
        is_pick ? state->gres_cnt_node_select : state->gres_cnt_node_alloc;
    if (counts == nullptr || given(counts[at]) == 0) return;
    bitstr_t** bits = is_pick ? state->gres_bit_select : state->gres_bit_alloc;
    if (name == "gpu") gpus.whole[kGpu] += counts[at];
    if (name == "gpu" && by_type)
      gpus.whole += state->type_name != nullptr
                        ? Tres{{Resource(text("gpu:{}", state->type_name)), counts[at]}}
                        : types_on(node, bits == nullptr ? nullptr : bits[at], counts[at]);
    if ((name != "shard" && name != "mps") || bits == nullptr || bits[at] == nullptr) return;
    for (bitoff_t gpu = 0; gpu < bit_size(bits[at]); ++gpu) {
      if (bit_test(bits[at], gpu) != 0) gpus.shared |= std::uint64_t{1} << (gpu % 64);
    }
  });
  return gpus;
}

bool closes_blocks([[maybe_unused]] const job_record_t& job) {
#if STEWARD_SLURM_SINCE(24, 5)
  return job.details != nullptr && IS_JOB_WHOLE_TOPO((&job));
#else
  return false;
#endif
}

BorrowerKinds own_kinds(const Holders& holders, job_record_t& job, part_record_t* partition) {
  if (partition == nullptr) return 0;
  const BorrowerKinds kinds = holders.kinds_of(
      view(partition->name), job.qos_ptr == nullptr ? "" : view(job.qos_ptr->name));
  if (kinds == 0) return 0;
  // For a het job's leader, Slurm would remember the mode of a partition that is only tried.
  const Temporary in_partition(&job.part_ptr, partition);
  const Temporary<SlurmList> alone(&job.het_job_list, nullptr);
  return gives_way(job) ? kinds : 0;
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

bool keeps_strangers_off(const job_record_t& job) {
  return (job.details != nullptr && job.details->whole_node != 0) || closes_blocks(job) ||
         (job.part_ptr != nullptr && (job.part_ptr->flags & PART_FLAG_EXCLUSIVE_USER) != 0);
}

NodeSet closed_by([[maybe_unused]] const job_record_t& job, const NodeSet& nodes) {
#if STEWARD_SLURM_SINCE(24, 5)
  if (!closes_blocks(job)) return nodes;
  const Bitmap closed = bitmap_of(nodes);
#if STEWARD_SLURM_SINCE(25, 5)
  topology_g_whole_topo(closed.get(), job.part_ptr == nullptr ? 0 : job.part_ptr->topology_idx);
#else
  topology_g_whole_topo(closed.get());
#endif
  return nodes_of(closed.get());
#else
  return nodes;
#endif
}

Allocation allocation_of(const job_record_t& job, Claim claim, const NodeSet& nodes,
                         bool by_gpu_type) {
  Allocation allocation{.claim = std::move(claim),
                        .end = job.end_time,
                        .nodes = closed_by(job, nodes).indexes(),
                        .het_leader = job.het_job_id,
                        .start = {job.start_time, 0}};
  if (job.resv_ptr != nullptr) allocation.reserved = nodes & nodes_of(job.resv_ptr->node_bitmap);
  job_resources_t* resources = job.job_resrcs;
  if (takes_whole_nodes(job) || closes_blocks(job) || resources == nullptr ||
      resources->core_bitmap == nullptr) {
    return allocation;
  }
  allocation.is_exclusive = keeps_strangers_off(job);
  // A job that has lost a node still has it among its resources.
  std::uint32_t place = 0;
  nodes_of(resources->node_bitmap).for_each([&](NodeIndex node) {
    if (nodes.contains(node) && place < resources->nhosts) {
      // A job has its cores to itself, also if it uses only some of their threads.
      const auto cores = static_cast<std::uint64_t>(count_job_resources_node(resources, place));
      const bool has_memory =
          is_memory_counted(slurm_conf) && resources->memory_allocated != nullptr;
      const Gpus gpus = gpus_on(job, place, node, by_gpu_type);
      allocation.amounts.push_back(
          gpus.whole + Tres{{kCpu, cores * node_record_table_ptr[node]->tpc},
                            {kMem, has_memory ? resources->memory_allocated[place] : 0}});
      if (gpus.shared != 0) {
        allocation.shared_gpus.resize(allocation.amounts.size());
        allocation.shared_gpus.back() = gpus.shared;
      }
    }
    ++place;
  });
  return allocation;
}

// Slurm may hold the lock of any of a job's lists while it calls us, so this goes by a text.
std::vector<job_record_t*> components_of(job_record_t& job) {
  std::vector<job_record_t*> all;
  for (const std::uint64_t id : numbers_in(view(job.het_job_id_set))) {
    job_record_t* other = find_job_record(static_cast<JobId>(id));
    if (other != nullptr && other->het_job_id == job.het_job_id) all.push_back(other);
  }
  if (all.empty()) all.push_back(&job);
  return all;
}

bool gives_way(job_record_t& job) {
  const std::uint16_t mode = slurm_job_preempt_mode(&job);
  return mode == PREEMPT_MODE_REQUEUE || mode == PREEMPT_MODE_CANCEL;
}

BorrowerKinds borrower_kinds(const Holders& holders, job_record_t& job, part_record_t* partition) {
  if (holders.borrowers.empty()) return 0;
  BorrowerKinds kinds = own_kinds(holders, job, partition);
  if (kinds == 0 || job.het_job_id == 0) return kinds;
  // Slurm preempts a het job only if it may preempt every component.
  for (job_record_t* other : components_of(job)) {
    if (other == &job) continue;
    if (!IS_JOB_PENDING(other)) {
      kinds &= own_kinds(holders, *other, other->part_ptr);
      continue;
    }
    for (std::string& name : split_list(view(other->partition)))
      kinds &= own_kinds(holders, *other, find_part_record(name.data()));
  }
  return kinds;
}

bool preempts_by_qos(JobId preemptor, JobId victim) {
  const job_record_t* first = find_job_record(preemptor);
  const job_record_t* second = find_job_record(victim);
  if (first == nullptr || second == nullptr || first->qos_ptr == nullptr ||
      second->qos_ptr == nullptr)
    return false;
  bitstr_t* victims = first->qos_ptr->preempt_bitstr;
  return victims != nullptr && second->qos_ptr->id < bit_size(victims) &&
         bit_test(victims, second->qos_ptr->id) != 0;
}

}  // namespace steward
