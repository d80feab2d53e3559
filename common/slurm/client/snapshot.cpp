#include "slurm/client/client.hpp"
#include "slurm/client/reservations.hpp"
#include "slurm/client/sleeping_nodes.hpp"
#include "slurm/jobs.hpp"
#include "slurm/partitions.hpp"
#include "slurm/records.hpp"

namespace steward {
namespace {

template <typename Message>
using Owned = std::unique_ptr<Message, void (*)(Message*)>;

Failure cannot_load(const char* what) {
  return fail("cannot load {}: {}", what, slurm_strerror(errno));
}

NodeSet nodes_named(const NodeTable& table, const char* hostlist) {
  if (view(hostlist).empty()) return {};
  if (same_word(view(hostlist), "ALL")) return table.all();
  return table.search(hostlist).value_or(NodeTable::Found()).nodes;
}

Result<std::shared_ptr<NodeTable>> load_nodes(LiveCluster& live) {
  node_info_msg_t* message = nullptr;
  if (slurm_load_node(0, &message, SHOW_ALL | SHOW_FUTURE) != SLURM_SUCCESS)
    return cannot_load("the nodes");
  const Owned<node_info_msg_t> owner(message, slurm_free_node_info_msg);
  auto table = std::make_shared<NodeTable>();
  table->reserve(message->record_count);
  for (NodeIndex i = 0; i < message->record_count; ++i) {
    const node_info_t& node = message->node_array[i];
    if (node.name == nullptr) continue;
    table->add(i, node.name, facts_of(node, node.features));
    add_node_state(live.health, i, node.node_state);
  }
  live.health.usable |= add_sleeping_nodes(*table);
  live.down = table->all() - live.health.usable;
  return table;
}

Result<std::vector<Partition>> load_partitions(const NodeTable& nodes) {
  partition_info_msg_t* message = nullptr;
  if (slurm_load_partitions(0, &message, SHOW_ALL) != SLURM_SUCCESS)
    return cannot_load("the partitions");
  const Owned<partition_info_msg_t> owner(message, slurm_free_partition_info_msg);
  std::vector<Partition> partitions;
  for (const partition_info_t& info : std::span(message->partition_array, message->record_count)) {
    partitions.push_back(partition_of(info, nodes_named(nodes, info.nodes), slurm_conf));
    partitions.back().is_default = (info.flags & PART_FLAG_DEFAULT) != 0;
  }
  return partitions;
}

Result<void> load_reservations(const NodeTable& table, LiveCluster& live) {
  reserve_info_msg_t* message = nullptr;
  if (slurm_load_reservations(0, &message) != SLURM_SUCCESS) return cannot_load("the reservations");
  const Owned<reserve_info_msg_t> owner(message, slurm_free_reservation_info_msg);
  for (const reserve_info_t& info : std::span(message->reservation_array, message->record_count)) {
    const NodeSet nodes = nodes_named(table, info.node_list);
    add_reservation(live.health, info, nodes, reserved_cpus(info, table), std::time(nullptr));
    live.reservations.push_back({info.name, std::string(view(info.features)),
                                 reservation_of(info, nodes), nodes, info.start_time,
                                 info.end_time});
  }
  return {};
}

/// Its counts of nodes and CPUs are Slurm's estimates while it waits.
Job request_of(const slurm_job_info_t& info, const NodeTable& table) {
  Job job;
  job.uid = info.user_id;
  read_texts(info, kAllFields, job);
  ResourceRequest& resources = job.resources;
  read_sizes(info, resources);
  read_flags(info.bitflags, resources);
  forget_gpu_defaults(info, resources);
  resources.min_nodes = given(info.num_nodes);
  if ((info.bitflags & JOB_NTASKS_SET) == 0) resources.tasks = 0;
  if ((info.bitflags & JOB_CPUS_SET) == 0) resources.cpus_per_task = 0;
  if ((info.bitflags & JOB_MEM_SET) != 0) read_memory(info.pn_min_memory, resources);
  resources.exclusive = info.shared == JOB_SHARED_NONE;
  if ((info.bitflags & JOB_PART_ASSIGNED) == 0) job.partitions = split_list(view(info.partition));
  job.may_replace_qos = true;
  job.reservation_name = view(info.resv_name);
  if (job.wckey.starts_with('*')) job.wckey.clear();
  if (!job.wants_mail) job.mail_user.clear();
  job.gres_flags = gres_flags_of(info.bitflags);
  job.requeues_by_default = info.requeue != 0;
  job.is_interactive = info.batch_flag == 0;
  if (info.array_job_id != 0) job.array_size = 1;
  if (info.het_job_id != 0) job.het_component = info.het_job_offset;
  job.required = nodes_named(table, info.req_nodes);
  job.excluded = nodes_named(table, info.exc_nodes);
  return job;
}

void read_amounts(const slurm_job_info_t& info, const NodeTable& table, JobInfo& job) {
  job_resources_t* resources = info.job_resrcs;
  if (resources == nullptr || resources->core_bitmap == nullptr) return;
  const bool has_memory = is_memory_counted(slurm_conf) && resources->memory_allocated != nullptr;
  std::uint32_t place = 0;
  // A job that has lost a node still has it among its resources.
  nodes_named(table, resources->nodes).for_each([&](NodeIndex node) {
    if (job.nodes.contains(node) && place < resources->nhosts) {
      const auto cores = static_cast<std::uint64_t>(count_job_resources_node(resources, place));
      const std::string_view gres =
          place < info.gres_detail_cnt ? view(info.gres_detail_str[place]) : "";
      job.amounts.push_back({{kCpu, cores * table.kind_of(node).cpus_per_core},
                             {kGpu, count_gpus(gres)},
                             {kMem, has_memory ? resources->memory_allocated[place] : 0}});
      job.amounts.back() += gpu_types_in(gres_amounts(gres));
      job.shared_gpus.push_back(shared_gpus_in(gres));
    }
    ++place;
  });
}

JobInfo job_of(const slurm_job_info_t& info, const NodeTable& table) {
  JobInfo job;
#if STEWARD_SLURM_SINCE(25, 11)
  job.id = info.step_id.job_id;
#else
  job.id = info.job_id;
#endif
  job.uid = info.user_id;
  job.is_pending = IS_JOB_PENDING((&info));
  job.is_running = IS_JOB_RUNNING((&info)) || IS_JOB_SUSPENDED((&info));
  job.waits_for_nodes = job.is_pending && info.priority != 0 && info.resv_name == nullptr &&
                        waits_for_nodes(info.state_reason);
  job.length = length_of(info.time_limit, info.time_min);
  job.end = info.end_time;
  job.nodes = nodes_named(table, info.nodes);
  job.partitions = view(info.partition);
  job.priority = info.priority;
  job.eligible_since = std::max(info.eligible_time, info.submit_time);
  if (info.array_bitmap != nullptr)
    job.array_tasks =
        static_cast<std::size_t>(bit_set_count(static_cast<bitstr_t*>(info.array_bitmap)));
  job.het_leader = info.het_job_id;
  read_amounts(info, table, job);
  job.is_exclusive = info.shared == JOB_SHARED_NONE || info.shared == JOB_SHARED_USER ||
                     info.shared == JOB_SHARED_MCS;
  job.job = request_of(info, table);
  if (info.array_bitmap != nullptr) job.job.array_size = job.array_tasks;
  return job;
}

}  // namespace

Result<LiveCluster> load_cluster() {
  LiveCluster live;
  const auto nodes = load_nodes(live);
  if (!nodes) return failure_of(nodes);
  auto partitions = load_partitions(**nodes);
  if (!partitions) return failure_of(partitions);
  if (const auto loaded = load_reservations(**nodes, live); !loaded) return failure_of(loaded);
  live.cluster = std::make_shared<Cluster>(
      *nodes, std::move(*partitions), given(slurm_conf.max_node_cnt) > nodes.value()->all().size(),
      settings_of(slurm_conf));
  return live;
}

Result<std::vector<JobInfo>> load_jobs(const NodeTable& nodes, std::optional<JobId> id) {
  job_info_msg_t* message = nullptr;
  if (slurm_load_jobs(0, &message, SHOW_ALL | SHOW_DETAIL) != SLURM_SUCCESS)
    return cannot_load("the jobs");
  const Owned<job_info_msg_t> owner(message, slurm_free_job_info_msg);
  std::vector<JobInfo> jobs;
  for (const slurm_job_info_t& info : std::span(message->job_array, message->record_count)) {
    JobInfo job = job_of(info, nodes);
    if (!id || job.id == *id) jobs.push_back(std::move(job));
  }
  if (id && jobs.empty()) return fail("the controller has no job {}", *id);
  return jobs;
}

}  // namespace steward
