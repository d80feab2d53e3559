#include "describe.hpp"

#include "scenario.hpp"
#include "work.hpp"

namespace steward::simulator {
namespace {

/// By name, and by name and type. `position` counts the job's own nodes.
std::map<std::string, std::uint64_t> gres_on(const job_record_t& job, std::uint32_t position) {
  std::map<std::string, std::uint64_t> counts;
  for_each_in<gres_state_t>(job.gres_list_alloc, [&](const gres_state_t& gres) {
    const auto* state = static_cast<const gres_job_state_t*>(gres.gres_data);
    if (state->gres_cnt_node_alloc == nullptr || position >= state->node_cnt) return;
    const std::string name(view(gres.gres_name));
    counts[name] += state->gres_cnt_node_alloc[position];
    if (state->type_name != nullptr)
      counts[name + ':' + state->type_name] += state->gres_cnt_node_alloc[position];
  });
  return counts;
}

/// The GPUs that it has shards of, by their numbers on the node.
std::vector<bitoff_t> shared_gpus_on(const job_record_t& job, std::uint32_t position) {
  std::vector<bitoff_t> gpus;
  for_each_in<gres_state_t>(job.gres_list_alloc, [&](const gres_state_t& gres) {
    const auto* state = static_cast<const gres_job_state_t*>(gres.gres_data);
    if (view(gres.gres_name) != "shard" || state->gres_bit_alloc == nullptr ||
        position >= state->node_cnt)
      return;
    bitstr_t* bits = state->gres_bit_alloc[position];
    for (bitoff_t gpu = 0; bits != nullptr && gpu < bit_size(bits); ++gpu) {
      if (bit_test(bits, gpu) != 0) gpus.push_back(gpu);
    }
  });
  return gpus;
}

std::uint64_t gpus_of(const job_record_t& job) {
  std::uint64_t gpus = 0;
  for (std::uint32_t i = 0; job.job_resrcs != nullptr && i < job.job_resrcs->nhosts; ++i)
    gpus += gres_on(job, i)["gpu"];
  return gpus;
}

Json amounts_by_node(const job_record_t& job) {
  Json nodes = Json::object();
  const job_resources_t& resources = *job.job_resrcs;
  std::uint32_t position = 0;
  for (int i = 0; const node_record_t* node = next_node(&i); ++i) {
    if (bit_test(resources.node_bitmap, i) == 0) continue;
    nodes[node->name] = {
        {"cpus", resources.cpus[position]},
        {"memory",
         resources.memory_allocated == nullptr ? 0 : resources.memory_allocated[position]},
        {"gpus", gres_on(job, position)["gpu"]},
        {"gres", gres_on(job, position)},
        {"shared_gpus", shared_gpus_on(job, position)},
        {"cores", count_job_resources_node(job.job_resrcs, position)}};
    ++position;
  }
  return nodes;
}

std::uint32_t tasks_in(const job_record_t& job) {
  return job.array_recs != nullptr && job.array_task_id == NO_VAL ? job.array_recs->task_cnt : 1;
}

Json describe_reservation(const slurmctld_resv_t& reservation) {
  Json cores = Json::object();
  std::uint32_t first_core = 0;
  for (int i = 0; const node_record_t* node = next_node(&i); ++i) {
    const std::uint32_t end_core = first_core + node->tot_cores;
    if (reservation.node_bitmap != nullptr && bit_test(reservation.node_bitmap, i) != 0) {
      cores[node->name] = reservation.core_bitmap == nullptr
                              ? node->tot_cores
                              : bit_set_count_range(reservation.core_bitmap, first_core, end_core);
    }
    first_core = end_core;
  }
  return {{"start", reservation.start_time}, {"end", reservation.end_time}, {"cores", cores}};
}

Json describe_layout() {
  Json layout;
  for (int i = 0; const node_record_t* node = next_node(&i); ++i) {
    layout["nodes"][node->name] = {{"cpus", node->cpus_efctv},
                                   {"threads", node->tpc},
                                   {"memory", node->real_memory - node->mem_spec_limit},
                                   {"gres", view(node->config_ptr->gres)}};
  }
  for_each_in<part_record_t>(part_list, [&](const part_record_t& partition) {
    Json& described = layout["partitions"][partition.name] = {{"tier", partition.priority_tier},
                                                              {"nodes", Json::array()}};
    for (int i = 0; const node_record_t* node = next_node(&i); ++i) {
      if (bit_test(partition.node_bitmap, i) != 0) described["nodes"].push_back(node->name);
    }
  });
  return layout;
}

}  // namespace

Json describe_job(const job_record_t& job) {
  return {{"id", job.job_id},
          {"tag", tag_of(job)},
          {"task", job.array_task_id == NO_VAL ? Json() : Json(job.array_task_id)},
          {"part", job.het_job_id == 0 ? 0 : job.het_job_offset}};
}

Json describe_start(const job_record_t& job) {
  Json start = describe_job(job);
  start["restarts"] = job.restart_cnt;
  if (!scenario().contains("look_every")) return start;
  start["partition"] = job.part_ptr->name;
  start["qos"] = job.qos_ptr == nullptr ? "" : job.qos_ptr->name;
  start["minutes"] = job.time_limit;
  start["priority"] = job.priority;
  start["is_exclusive"] = job.job_resrcs->node_req == NODE_CR_RESERVED;
  start["nodes"] = amounts_by_node(job);
  return start;
}

Json describe_end(const job_record_t& job) {
  Json end = describe_job(job);
  const std::uint32_t state = job.job_state & JOB_STATE_BASE;
  end["state"] = job.preempt_time != 0 && state != JOB_COMPLETE && state != JOB_NODE_FAIL
                     ? "PREEMPTED"
                     : job_state_string(state);
  end["restarts"] = job.restart_cnt;
  end["tasks"] = tasks_in(job);
  end["cpus"] = job.total_cpus;
  end["gpus"] = gpus_of(job);
  return end;
}

Json describe_pending(const job_record_t& job) {
  Json pending = describe_job(job);
  pending["restarts"] = job.restart_cnt;
  pending["tasks"] = tasks_in(job);
  pending["priority"] = job.priority;
  pending["partitions"] = view(job.partition);
  pending["qos"] = job.qos_ptr == nullptr ? "" : job.qos_ptr->name;
  pending["minutes"] = job.time_limit;
  pending["reason"] =
      job.state_desc != nullptr
          ? job.state_desc
#if STEWARD_SLURM_SINCE(24, 5)
          : job_state_reason_string(static_cast<job_state_reason>(job.state_reason));
#else
          : job_reason_string(static_cast<job_state_reason>(job.state_reason));
#endif
  return pending;
}

Json describe_capacity() {
  std::uint64_t cpus = 0;
  for (int i = 0; const node_record_t* node = next_node(&i); ++i) {
    if (!IS_NODE_FUTURE(node)) cpus += node->cpus_efctv;
  }
  Json capacity{{"cpus", cpus}};
  if (scenario().contains("look_every")) capacity.update(describe_layout());
  return capacity;
}

Json describe_cluster() {
  Json cluster{{"queue", Json::array()}, {"out", Json::array()}, {"reservations", Json::array()}};
  for_each_in<job_record_t>(job_list, [&](const job_record_t& job) {
    if (IS_JOB_PENDING((&job))) cluster["queue"].push_back(describe_pending(job));
  });
  for (int i = 0; const node_record_t* node = next_node(&i); ++i) {
    if (IS_NODE_DOWN(node) || IS_NODE_DRAIN(node)) cluster["out"].push_back(node->name);
  }
  for_each_in<slurmctld_resv_t>(resv_list, [&](const slurmctld_resv_t& reservation) {
    cluster["reservations"].push_back(describe_reservation(reservation));
  });
  return cluster;
}

}  // namespace steward::simulator
