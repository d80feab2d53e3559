#include "admission/admit.hpp"

#include "admission/options.hpp"
#include "admission/route.hpp"
#include "admission/rules.hpp"

namespace steward {
namespace {

/// Names that are no nodes are for Slurm to refuse.
NodeSet known_nodes(const Site& site, const std::string& hostlist) {
  Result<NodeTable::Found> found = site.nodes().search(hostlist);
  return found ? std::move(found->nodes) : NodeSet();
}

std::optional<Reservation> reservations_named(const Records& records, const std::string& names) {
  std::optional<Reservation> all;
  for (const std::string& name : split_list(names)) {
    const std::optional<Reservation> next = records.reservation(name);
    if (!next) continue;
    if (!all) all = next;
    all->nodes =
        all->nodes && next->nodes ? std::optional(*all->nodes | *next->nodes) : std::nullopt;
  }
  return all;
}

/// Without the user's groups, only a job that is none of the policy's business can be answered.
bool lacks_user(const Site& site, const Request& request, const Verdict& verdict) {
  const auto* routed = std::get_if<Routed>(&verdict);
  return !request.directory_problem.empty() && !site.owners_by[kByGroup].empty() &&
         (routed == nullptr || !routed->is_left_alone);
}

/// An operator's update stands as Slurm allows it, and so does a submission to a real partition
/// that has the nodes for it.
bool is_overridden(const Site& site, const Request& request, const Refused& refused) {
  const Names& named = request.job.partitions;
  const bool may_be =
      request.before != nullptr || (refused.cause != Refused::Cause::kNodes && !named.empty() &&
                                    site.cluster->find_partition(named.front()) != nullptr);
  return may_be && request.records->is_from_operator();
}

void take_route(Admission& admission, Routed routed) {
  admission.warnings.insert(admission.warnings.end(), routed.warnings.begin(),
                            routed.warnings.end());
  if (!routed.is_left_alone) admission.edits.add(Edit::kPartition);
  if (routed.time_limit) {
    admission.job.time_limit = routed.time_limit;
    admission.edits.add(Edit::kTime);
  }
  if (routed.qos) {
    admission.job.qos = *routed.qos;
    admission.edits.add(Edit::kQos);
  }
  admission.route = std::move(routed);
}

void route_job(const Site& site, const Request& request, Admission& admission,
               std::optional<Verdict> known) {
  Verdict verdict = known && !request.wants_trace
                        ? std::move(*known)
                        : route(site, admission.job, *request.records,
                                request.wants_trace ? &admission.trace : nullptr);
  if (lacks_user(site, request, verdict))
    verdict = Refused{Refused::Cause::kTryAgain, "directory", request.directory_problem};
  if (auto* routed = std::get_if<Routed>(&verdict)) {
    take_route(admission, std::move(*routed));
  } else if (is_overridden(site, request, std::get<Refused>(verdict))) {
    admission.route.is_left_alone = true;
  } else {
    admission.refusal = std::move(std::get<Refused>(verdict));
  }
}

void keep_in_place(const Site& site, const Request& request, Admission& admission) {
  admission.route.is_left_alone = true;
  for (const std::string& name : request.placed) {
    if (const Partition* partition = site.cluster->find_partition(name))
      admission.route.partitions.push_back(partition);
  }
}

/// A job that a rule had sent somewhere returns to the default partition once none does.
bool returns_to_default(const Site& site, const Request& request, const Admission& admission) {
  return request.before != nullptr && !admission.is_exempt && admission.job.partitions.empty() &&
         !admission.route.partitions.empty() &&
         site.policy->rules->writes.has(JobField::kPartition) &&
         partition_list(admission.route) != join(request.placed);
}

Admission admit_job(const Site& site, const Request& request, bool stays) {
  // 1. Steward's options and a node spec become features and a size.
  Admission admission = stays ? Admission{request.job} : admit_without_policy(site, request);
  if (admission.refusal) return admission;
  // 2. Names become nodes, reservations and accounts.
  look_up_names(site, *request.records, admission.job);
  // 3. Rules change the job.
  std::optional<RuleRun> rules;
  if (site.policy->rules) rules.emplace(site, request, admission, stays).change();
  if (admission.refusal) return admission;
  if (stays && request.is_pending && admission.changed.meets(kPlacementFields))
    return admit_job(site, request, false);
  // 4. Routing chooses the partitions that the job's owners allow, Slurm admits, and its size fits.
  if (stays) {
    keep_in_place(site, request, admission);
  } else {
    route_job(site, request, admission, rules ? rules->take_verdict() : std::nullopt);
  }
  if (admission.refusal || !rules) return admission;
  if (!stays && returns_to_default(site, request, admission)) admission.edits.add(Edit::kPartition);
  // 5. Rules refuse the final job, or warn.
  rules->check();
  return admission;
}

}  // namespace

void look_up_names(const Site& site, const Records& records, Job& job) {
  if (!job.nodelist.empty()) job.required = known_nodes(site, job.nodelist);
  if (!job.exclude.empty()) job.excluded = known_nodes(site, job.exclude);
  // From 23.11, -w may list more nodes than -N, for Slurm to choose among.
  if (job.resources.max_nodes != 0 && job.required.size() > job.resources.max_nodes) {
    job.excluded |= site.nodes().all() - std::exchange(job.required, {});
  }
  if (!job.reservation_name.empty())
    job.reservation = reservations_named(records, job.reservation_name);
  if (!records.has_accounts()) return;
  if (auto association = records.association(job, "")) {
    job.account = std::move(association->account);
    job.default_qos = std::move(association->default_qos);
    if (site.cluster->settings().has_account_tree)
      job.parent_accounts = std::move(association->parents);
  }
}

Admission admit_without_policy(const Site& site, const Request& request) {
  Admission admission{request.job};
  admission.route.is_left_alone = true;
  admission.refusal = apply_options(site.catalog, request, admission.job, admission.edits);
  return admission;
}

Admission admit(const Site& site, const Request& request) {
  return admit_job(site, request, request.before != nullptr && !request.moves);
}

bool needs_user(const Site& site) {
  const RuleSet* rules = site.policy->rules.get();
  return !site.owners.empty() || !site.guarantees.empty() || site.policy->audit ||
         (rules != nullptr && (rules->needs_user || rules->has_audits));
}

std::string partitions_of(const Admission& admission) {
  // Routing leaves out the names that it does not know, which are for Slurm to refuse.
  const bool is_as_named = admission.route.is_left_alone && !admission.job.partitions.empty();
  return is_as_named ? join(admission.job.partitions) : partition_list(admission.route);
}

}  // namespace steward
