#include "slurm/client/client.hpp"
#include "slurm/client/read_job_standing.hpp"
#include "slurm/client/sleeping_nodes.hpp"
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
    add_specialized(live.health, i, node);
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
    add_reservation(live.health, info, nodes, std::time(nullptr));
    live.reservations.push_back({info.name, std::string(view(info.features)),
                                 reservation_of(info, nodes), nodes, info.start_time,
                                 info.end_time});
  }
  return {};
}

ResourceRequest resources_of(const slurm_job_info_t& info) {
  ResourceRequest resources;
  resources.min_nodes = given(info.num_nodes);
  resources.max_nodes = given(info.max_nodes);
  resources.tasks = (info.bitflags & JOB_NTASKS_SET) != 0 ? given(info.num_tasks) : 0;
  resources.tasks_per_node = given(info.ntasks_per_node);
  resources.cpus_per_task = (info.bitflags & JOB_CPUS_SET) != 0 ? given(info.cpus_per_task) : 0;
  resources.cpus_per_node = given(info.pn_min_cpus);
  resources.exclusive = info.shared == JOB_SHARED_NONE;
  if ((info.bitflags & JOB_MEM_SET) != 0) read_memory(info.pn_min_memory, resources);
  read_gpus(info, resources);
  return resources;
}

void read_for_rules(const slurm_job_info_t& info, Job& job) {
  job.nodelist = view(info.req_nodes);
  job.exclude = view(info.exc_nodes);
  job.comment = view(info.comment);
  job.admin_comment = view(info.admin_comment);
  job.wckey = view(info.wckey);
  job.licenses = view(info.licenses);
  job.work_dir = view(info.work_dir);
  job.output = view(info.std_out);
  job.error = view(info.std_err);
  if (info.mail_type != 0) job.mail_user = view(info.mail_user);
  job.wants_mail = info.mail_type != 0;
  job.requeues_by_default = info.requeue != 0;
  job.is_interactive = info.batch_flag == 0;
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
  job.standing = standing_of(info);
  job.nodes = nodes_named(table, info.nodes);
  job.prefer = view(info.prefer);
  job.reservation = view(info.resv_name);
  job.job.account = lower(view(info.account));
  job.job.time_limit = given_time(info.time_limit);
  if (info.time_min != 0) job.job.time_min = given_time(info.time_min);
  if ((info.bitflags & JOB_PART_ASSIGNED) == 0)
    job.job.partitions = split_list(view(info.partition));
  job.job.qos = view(info.qos);
  job.job.may_replace_qos = true;
  job.job.resources = resources_of(info);
  job.job.uid = info.user_id;
  job.job.name = view(info.name);
  job.job.prefer = view(info.prefer);
  job.job.reservation_name = view(info.resv_name);
  job.job.features = view(info.features);
  read_for_rules(info, job.job);
  job.job.required = nodes_named(table, info.req_nodes);
  job.job.excluded = nodes_named(table, info.exc_nodes);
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
