#include "admission/place.hpp"

#include "routing/route.hpp"

namespace steward {
namespace {

/// Without the user's groups, only a job that is none of the policy's business can be answered.
bool lacks_user(const Site& site, const Request& request, const Verdict& verdict) {
  const auto* routed = std::get_if<Routed>(&verdict);
  return !request.directory_problem.empty() &&
         (site.members.names_any(kByGroup) || site.members.names_any(kByUser)) &&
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
  if (!routed.is_left_alone) admission.edits.add(JobField::kPartition);
  if (routed.time_limit) {
    admission.job.time_limit = routed.time_limit;
    admission.edits.add(JobField::kTime);
  }
  if (routed.memory) {
    admission.job.resources.routed_memory = routed.memory;
    admission.edits.add(JobField::kMemory);
  }
  if (routed.qos) {
    admission.job.qos = *routed.qos;
    admission.edits.add(JobField::kQos);
  }
  admission.route = std::move(routed);
}

/// A job that a rule had sent somewhere returns to the default partition once none does.
bool returns_to_default(const Site& site, const Request& request, const Admission& admission) {
  const RuleSet* rules = site.policy->rules.get();
  return request.before != nullptr && !admission.is_exempt && admission.job.partitions.empty() &&
         !admission.route.partitions.empty() && rules != nullptr &&
         rules->writes.has(JobField::kPartition) &&
         partition_list(admission.route) != join(request.placed);
}

}  // namespace

void place(JobFacts& facts, Admission& admission) {
  const Site& site = facts.site;
  const Request& request = facts.request;
  admission.route.is_left_alone = true;
  if (facts.placed != nullptr) {
    for (const std::string& name : *facts.placed) {
      if (const Partition* partition = site.cluster->find_partition(name))
        admission.route.partitions.push_back(partition);
    }
    return;
  }
  Verdict verdict = request.wants_trace ? route(facts.fit(), *request.records, &admission.trace)
                                        : facts.take_verdict();
  if (lacks_user(site, request, verdict))
    verdict = Refused{Refused::Cause::kTryAgain, "directory", request.directory_problem};
  if (auto* routed = std::get_if<Routed>(&verdict)) {
    take_route(admission, std::move(*routed));
    if (admission.route.memory) facts.forget({JobField::kMemory});
    if (returns_to_default(site, request, admission)) admission.edits.add(JobField::kPartition);
  } else if (!is_overridden(site, request, std::get<Refused>(verdict))) {
    admission.refusal = std::move(std::get<Refused>(verdict));
  }
}

}  // namespace steward
