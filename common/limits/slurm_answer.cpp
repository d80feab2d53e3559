// What Slurm itself makes of a job with a given list of partitions.

#include "limits/gates.hpp"

#include "limits/fit.hpp"
#include "site/tiers.hpp"

namespace steward {
namespace {

using Enforce = ClusterSettings::Enforce;

/// Whether the gate refuses a job for one partition, even with EnforcePartLimits=NO.
bool always_refuses(const Site& site, const Job& job, std::string_view gate) {
  const ClusterSettings& settings = site.cluster->settings();
  if (gate == "root_only") return job.submitter != 0U && job.submitter != settings.slurm_user;
  return gate == "reservation" || gate == "no_root" || gate == "submit_host" ||
         (gate == "groups" && settings.always_checks_groups);
}

/// Slurm tests these for the first partition of a list alone, whatever EnforcePartLimits says.
bool is_of_first(std::string_view gate) {
  return gate == "association" || gate == "association_qos" || gate == "no_time";
}

Refused refusal_of(const Closed& closed) {
  return {closed.gate == "max_time" ? Refused::Cause::kTime : Refused::Cause::kAccess,
          std::string(closed.gate), closed.reason};
}

std::optional<Refused> by_gates(const Site& site, const Job& job, const Gates& gates,
                                const std::vector<const Partition*>& list) {
  const Enforce enforce = site.cluster->settings().partition_limits;
  std::optional<Closed> first;
  bool has_open = false;
  for (const Partition* partition : list) {
    if (list.size() > 1 && gates.has_association_for(*partition))
      return Refused{
          Refused::Cause::kAccess, "association",
          text("the user has an association for partition {}, so Slurm allows it in no list",
               partition->name)};
    const std::optional<Closed> closed = gates.closed(*partition, job.time_limit);
    if (!closed || closed->gate == "limits") {  // Beyond a limit, a job waits.
      has_open = true;
      continue;
    }
    const bool is_hard =
        always_refuses(site, job, closed->gate) && (list.size() == 1 || enforce != Enforce::kNo);
    if (is_hard || enforce == Enforce::kAll ||
        (partition == list.front() && is_of_first(closed->gate)))
      return refusal_of(*closed);
    if (!first) first = closed;
  }
  return first && !has_open && enforce != Enforce::kNo ? std::optional(refusal_of(*first))
                                                       : std::nullopt;
}

/// Whether Slurm lets the job wait for the partition to change, without a look at its nodes.
bool waits_untested(const Site& site, const Job& job, const Gates& gates,
                    const Partition& partition, bool is_in_list) {
  using Excess = ClusterSettings::Excess;
  const std::optional<Closed> closed = gates.closed(partition, job.time_limit);
  std::string_view gate = closed && closed->gate != "limits" ? closed->gate : "";
  // At this point, Slurm knows only the count that the user gave.
  if (gate == "max_nodes" && std::max({job.resources.min_nodes, job.resources.max_nodes,
                                       std::uint64_t{job.required.size()}}) <= partition.max_nodes)
    gate = "";
  if ((!gate.empty() && gate != "max_time" && gate != "min_nodes") ||
      !partition.nodes.includes(job.required))
    return true;
  const ClusterSettings& settings = site.cluster->settings();
  const Excess tested = is_in_list ? settings.tests_nodes_of_lists_from : settings.tests_nodes_from;
  const std::uint64_t cpus = std::max(job.resources.cpus, job.resources.cpus_of_tasks());
  if (cpus > partition.cpu_count || (partition.max_cpus_per_node != 0 &&
                                     cpus > partition.max_cpus_per_node * partition.node_count))
    return Excess::kCpus < tested;
  if (job.resources.min_nodes > partition.node_count || gate == "min_nodes")
    return Excess::kNodes < tested;
  return gate == "max_time" && Excess::kTime < tested;
}

std::optional<Refused> by_nodes(const Fit& fit, const Gates& gates,
                                const std::vector<const Partition*>& list) {
  const Enforce enforce = fit.site().cluster->settings().partition_limits;
  if (fit.problem()) return std::nullopt;
  std::optional<Refused> refused;
  bool has_hope = false;
  for (const Partition* partition : list) {
    Misfit misfit;
    if (fit.test(*partition, kUnlimited, &misfit) || !misfit.is_stock ||
        (enforce == Enforce::kNo &&
         waits_untested(fit.site(), fit.job(), gates, *partition, list.size() > 1))) {
      has_hope = true;
    } else if (!refused) {
      refused = Refused{Refused::Cause::kNodes, "size", misfit.reason};
    }
  }
  return has_hope && enforce != Enforce::kAll ? std::nullopt : refused;
}

}  // namespace

std::optional<Refused> slurm_would_refuse(const Site& site, const Job& job,
                                          const std::vector<const Partition*>& partitions,
                                          const Records& records) {
  for (const std::string& name : job.partitions) {
    if (site.cluster->find_partition(name) == nullptr && site.managed_named(name) == nullptr &&
        site.policy->class_named(name) == nullptr)
      return Refused{Refused::Cause::kAccess, "unknown_partition",
                     text("there is no partition {}", printable(name))};
  }
  std::vector<const Partition*> list;
  for (const Partition* partition : partitions) {
    const Partition* open = site.cluster->after_alternates(partition);
    if (open->takes_jobs) add_once(list, open);
  }
  if (list.empty()) {
    return Refused{Refused::Cause::kAccess, "state",
                   partitions.empty()
                       ? "there is no default partition; name one with --partition"
                       : text("partition {} takes no jobs at present", partitions.front()->name)};
  }
  std::stable_sort(list.begin(), list.end(),
                   [](const Partition* a, const Partition* b) { return a->tier > b->tier; });
  const Fit fit(site, job);
  const Gates gates(fit, records, job.qos);
  if (auto refused = gates.has_association_for(*list.front())
                         ? gates.account_refusal()
                         : slurm_refuses_account(site, job, records))
    return refused;
  if (auto refused = by_gates(site, job, gates, list)) return refused;
  for (const Partition* partition : list) {
    const auto excess = gates.excess(*partition, *list.front(), job.time_limit);
    if (excess && excess->refuses) return refusal_of(excess->closed);
  }
  return by_nodes(fit, gates, list);
}

Names preemptible_in(const Site& site, const Job& job,
                     const std::vector<const Partition*>& partitions, const Records& records) {
  bool by_qos = false;
  if (site.cluster->settings().preemption == ClusterSettings::Preemption::kByQos) {
    const Fit fit(site, job);
    const Gates gates(fit, records, job.qos);
    for (const Qos& other : records.all_qos()) {
      for (const Qos& own : gates.qos()) by_qos = by_qos || has(other.preempts, own.name);
    }
  }
  Names names;
  for (const Partition* partition : partitions) {
    const ManagedPartition* managed = site.managed_named(partition->name);
    if (by_qos || (managed != nullptr && managed->job_class != nullptr) ||
        can_be_preempted(*site.cluster, *partition))
      names.push_back(partition->name);
  }
  return names;
}

}  // namespace steward
