#include "slurm/controller/requests.hpp"

#include <algorithm>

#include "lang/job_options.hpp"
#include "lang/torque.hpp"

namespace steward {
namespace {

#if STEWARD_SLURM_SINCE(23, 11)
constexpr std::string_view kGpuTres = "gres/gpu";
#else
constexpr std::string_view kGpuTres = "gres:gpu";
#endif

class AssociationLock {
 public:
  AssociationLock() {
    levels_.assoc = levels_.qos = levels_.user = READ_LOCK;
    assoc_mgr_lock(&levels_);
  }
  AssociationLock(const AssociationLock&) = delete;
  AssociationLock& operator=(const AssociationLock&) = delete;
  ~AssociationLock() { assoc_mgr_unlock(&levels_); }

 private:
  assoc_mgr_lock_t levels_{};
};

template <typename T>
void overlay(T value, std::uint64_t& field) {
  if (value != static_cast<T>(~T{0} - 1)) field = given(value);
}

void read_resources(const job_desc_msg_t& request, ResourceRequest& resources) {
  overlay(request.min_nodes, resources.min_nodes);
  overlay(request.max_nodes, resources.max_nodes);
  overlay(request.num_tasks, resources.tasks);
  overlay(request.ntasks_per_node, resources.tasks_per_node);
  overlay(request.cpus_per_task, resources.cpus_per_task);
  overlay(request.pn_min_cpus, resources.cpus_per_node);
  overlay(request.sockets_per_node, resources.sockets_per_node);
  if (resources.max_nodes != 0)
    resources.max_nodes = std::max(resources.max_nodes, resources.min_nodes);
  if (request.shared != NO_VAL16) resources.exclusive = request.shared == JOB_SHARED_NONE;
  if (request.overcommit != NO_VAL8) resources.overcommit = request.overcommit != 0;
  read_memory(request.pn_min_memory, resources);
  read_gpus(request, resources);
}

/// Names that are no nodes are for Slurm to refuse.
NodeSet known_nodes(const Site& site, const char* hostlist) {
  if (view(hostlist).empty()) return {};
  Result<NodeTable::Found> found = site.nodes().search(hostlist);
  return found ? std::move(found->nodes) : NodeSet();
}

std::optional<Reservation> reservation_named(const char* names) {
  std::optional<Reservation> all;
  for (std::string& name : split_list(view(names))) {
    const slurmctld_resv_t* found = find_resv_name(name.data());
    if (found == nullptr) continue;
    const Reservation next = reservation_of(*found, nodes_of(found->node_bitmap));
    if (!all) all = next;
    all->nodes = all->nodes && next.nodes ? std::optional(*all->nodes | *next.nodes) : std::nullopt;
  }
  return all;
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

/// Undoes what sbatch or qsub made of the spec, if there was one.
Result<std::optional<std::string>> unflatten(job_desc_msg_t& request, const Site& site) {
  const auto number = [](std::uint32_t value) {
    return value == NO_VAL ? std::nullopt : std::optional(value);
  };
  auto spec = recover_spec(site.catalog, {view(request.script), view(request.req_nodes),
                                          number(request.min_nodes), number(request.num_tasks)});
  if (!spec || !*spec) return spec;
  xfree(request.req_nodes);
  request.min_nodes = request.max_nodes = NO_VAL;
  if (spec.value()->find("ppn=") != std::string::npos) {
    request.num_tasks = NO_VAL;
    request.ntasks_per_node = NO_VAL16;
  }
  return spec;
}

}  // namespace

void read_request(const job_desc_msg_t& request, const Site& site, Job& job) {
  if (request.account != nullptr) job.account = lower(request.account);
  if (request.time_limit != NO_VAL)
    job.time_limit = request.time_limit == 0 ? kUnlimited : Minutes(request.time_limit);
  if (request.time_min != NO_VAL)
    job.time_min = request.time_min == 0 ? std::nullopt : given_time(request.time_min);
  if (request.partition != nullptr) job.partitions = split_list(request.partition);
  if (request.qos != nullptr) job.qos = request.qos;
  job.may_replace_qos = request.qos == nullptr;
  if (request.features != nullptr) job.features = request.features;
  if (request.req_nodes != nullptr) job.required = known_nodes(site, request.req_nodes);
  if (request.exc_nodes != nullptr) job.excluded = known_nodes(site, request.exc_nodes);
  if (request.reservation != nullptr) job.reservation = reservation_named(request.reservation);
  read_resources(request, job.resources);
  // From 23.11, -w may list more nodes than -N, for Slurm to choose among.
  if (job.resources.max_nodes != 0 && job.required.size() > job.resources.max_nodes) {
    job.excluded |= site.nodes().all() - std::exchange(job.required, {});
  }
}

Job job_of(const job_record_t& record) {
  Job job;
  job.account = lower(view(record.account));
  job.time_limit = given_time(record.time_limit);
  if (record.time_min != 0) job.time_min = given_time(record.time_min);
  if (record.qos_ptr != nullptr) {
    const AssociationLock lock;
    job.qos = view(record.qos_ptr->name);
  }
  job.resources = resources_of(record);
  job.features = view(record.details->features);
  job.required = nodes_of(record.details->req_node_bitmap);
  job.excluded = nodes_of(record.details->exc_node_bitmap);
  job.reservation = reservation_named(record.resv_name);
  return job;
}

Result<void> apply_options(job_desc_msg_t& request, const Site& site) {
  JobOptions options = options_of(request);
  if (!options.node_spec && (request.script != nullptr || request.req_nodes != nullptr)) {
    auto spec = unflatten(request, site);
    if (!spec) return failure_of(spec);
    options.node_spec = std::move(*spec);
  }
  if (!options.empty()) {
    const Result<std::string> terms = terms_of(options);
    if (!terms) return failure_of(terms);
    // Slurm tries --prefer in place of the constraint, not on top of it.
    for (char** field : {&request.features, &request.prefer}) {
      if (field == &request.prefer && view(*field).empty()) continue;
      const Result<std::string> both = with_terms(view(*field), *terms);
      if (!both) return failure_of(both);
      assign(*field, *both);
    }
  }
  ResourceRequest resources;
  if (request.features != nullptr) read_resources(request, resources);
  return apply_spec(request, site, view(request.features), resources);
}

Result<void> apply_spec(job_desc_msg_t& request, const Site& site, std::string_view features,
                        const ResourceRequest& resources) {
  const auto spec = spec_in_features(features);
  if (!spec) return {};
  if (!view(request.req_nodes).empty())
    return fail("a node spec clashes with --nodelist; name the hosts in the spec");
  const Result<ResourceRequest> shaped = shaped_by(site.catalog, *spec, resources);
  if (!shaped) return failure_of(shaped);
  if (shaped->min_nodes != resources.min_nodes || shaped->max_nodes != resources.max_nodes) {
    request.min_nodes = request.max_nodes = static_cast<std::uint32_t>(shaped->min_nodes);
  }
  if (shaped->tasks != resources.tasks || shaped->tasks_per_node != resources.tasks_per_node) {
    request.num_tasks = static_cast<std::uint32_t>(shaped->tasks);
    request.ntasks_per_node = static_cast<std::uint16_t>(shaped->tasks_per_node);
    request.bitflags |= JOB_NTASKS_SET;
  }
  request.min_cpus = static_cast<std::uint32_t>(total_cpus(*shaped));
  if (shaped->gpus_per_node != resources.gpus_per_node) {
    const std::string_view others = view(request.tres_per_node);
    assign(request.tres_per_node,
           text("{}{}{}:{}", others, others.empty() ? "" : ",", kGpuTres, shaped->gpus_per_node));
  }
  return {};
}

std::string default_account(Uid uid) {
  if (slurm_conf.accounting_storage_type == nullptr ||
      !view(slurm_conf.accounting_storage_type).ends_with("slurmdbd"))
    return "";
  slurmdb_user_rec_t user{};
  user.uid = uid;
  const AssociationLock lock;
  assoc_mgr_fill_in_user(acct_db_conn, &user, accounting_enforce, nullptr, true);
  return lower(view(user.default_acct));
}

std::string default_qos(const job_record_t& record) {
  slurmdb_qos_rec_t qos{};
  const AssociationLock lock;
  assoc_mgr_get_default_qos_info(record.assoc_ptr, &qos);
  assoc_mgr_fill_in_qos(acct_db_conn, &qos, accounting_enforce, nullptr, true);
  return std::string(view(qos.name));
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
