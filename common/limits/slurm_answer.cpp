// What Slurm itself makes of a job with a given list of partitions.

#include "limits/gates.hpp"

#include "limits/fit.hpp"
#include "site/tiers.hpp"

namespace steward {
namespace {

using Enforce = ClusterSettings::Enforce;
using Excess = ClusterSettings::Excess;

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
  const bool lacks_tasks = std::ranges::all_of(
      list, [&](const Partition* partition) { return gates.has_too_few_tasks(*partition); });
  std::optional<Closed> first;
  bool has_open = false;
  for (const Partition* partition : list) {
    if (list.size() > 1 && gates.has_association_for(*partition))
      return Refused{
          Refused::Cause::kAccess, "association",
          text("the user has an association for partition {}, so Slurm allows it in no list",
               partition->name)};
    std::optional<Closed> closed = gates.closed(*partition, job.time_limit);
    // A job without a size is raised only to the lowest MinNodes of its list.
    if (!closed && would_grow(job, *partition) && !gates.lifts_min_nodes() &&
        partition->min_nodes > std::ranges::min(list, {}, &Partition::min_nodes)->min_nodes)
      closed = Closed{partition, "min_nodes",
                      text("partition {} is for jobs of {} nodes or more; give --nodes",
                           partition->name, partition->min_nodes)};
    if (!closed || closed->gate == "limits") {  // Beyond a limit, a job waits.
      has_open = true;
      continue;
    }
    const bool is_hard =
        always_refuses(site, job, closed->gate) && (list.size() == 1 || enforce != Enforce::kNo);
    if (is_hard || lacks_tasks || enforce == Enforce::kAll ||
        (partition == list.front() && is_of_first(closed->gate)))
      return refusal_of(*closed);
    if (!first) first = closed;
  }
  return first && !has_open && enforce != Enforce::kNo ? std::optional(refusal_of(*first))
                                                       : std::nullopt;
}

/// The first of the partition's limits that job_limits_check() finds the job to be beyond.
Excess excess_in(const Job& job, const Gates& gates, const Partition& partition) {
  if (!partition.starts_jobs) return Excess::kNone;
  const std::uint64_t cpus = std::max(job.resources.cpus, job.resources.cpus_of_tasks());
  if (cpus > partition.cpu_count || (partition.max_cpus_per_node != 0 &&
                                     cpus > partition.max_cpus_per_node * partition.node_count))
    return Excess::kCpus;
  // Without an upper end, a job is raised to MinNodes.
  const std::uint64_t end = job.resources.max_nodes;
  if (job.resources.min_nodes > partition.node_count ||
      (end != 0 && end < partition.min_nodes && !gates.lifts_min_nodes()) ||
      (partition.max_nodes != 0 && !gates.lifts_max_nodes() &&
       gates.range_end(partition) > partition.max_nodes))
    return Excess::kNodes;
  const std::string_view gate = gates.closed(partition, job.time_limit).value_or(Closed()).gate;
  return gate == "max_time" || gate == "max_memory" ? Excess::kOther : Excess::kNone;
}

/// What select_nodes() finds in one partition.
struct Finding {
  bool fits = false;
  std::optional<std::string> refusal;  ///< With neither, the job waits for the partition to change.
};

Finding test_nodes(const Fit& fit, const Gates& gates, const Partition& partition) {
  if (gates.closed_by_access(partition)) return {};
  const Job& job = fit.job();
  Misfit misfit;
  const bool has_nodes = fit.test(partition, kUnlimited, &misfit) || !misfit.is_stock;
  const std::uint64_t limit =
      partition.max_nodes == 0 || gates.lifts_max_nodes() ? UINT64_MAX : partition.max_nodes;
  // Slurm first looks for the nodes that the job names, or for any that suits it.
  if (std::max<std::uint64_t>(job.resources.min_nodes, job.required.size()) > limit) {
    Trace trace;
    fit.sift(partition, &trace);
    const NodeSet& suited = *trace.after("resources");
    if (has_nodes || (!suited.empty() && suited.includes(job.required))) return {};
  }
  if (!has_nodes) return {false, misfit.reason};
  const std::uint64_t needed = fit.footprint(partition).fewest_nodes();
  if (needed <= limit) return {true};
  return {false, text("partition {} allows {}, and the job needs {}", partition.name,
                      counted(limit, "node"), needed)};
}

/// Whether Slurm gives a partition that is down as the reason, whatever it finds of the nodes.
bool waits_while_down(const Fit& fit, const Gates& gates,
                      const std::vector<const Partition*>& list) {
  const ClusterSettings& settings = fit.site().cluster->settings();
  if (list.size() == 1 && settings.tests_nodes_when_down) return false;
  const auto is_beyond = [&](const Partition* partition) {
    return excess_in(fit.job(), gates, *partition) < Excess::kOther ||
           !partition->nodes.includes(fit.job().required);
  };
  if (settings.partition_limits == Enforce::kAll)
    return !std::ranges::all_of(list, &Partition::starts_jobs) &&
           std::ranges::none_of(list, is_beyond);
  return !list.back()->starts_jobs &&
         (settings.partition_limits == Enforce::kNo || !std::ranges::all_of(list, is_beyond));
}

/// Of a list in which no partition has the nodes, the last one that Slurm tests decides.
std::optional<Refused> by_nodes(const Fit& fit, const Gates& gates,
                                const std::vector<const Partition*>& list) {
  const ClusterSettings& settings = fit.site().cluster->settings();
  const Enforce enforce = settings.partition_limits;
  if (fit.problem() || waits_while_down(fit, gates, list)) return std::nullopt;
  const Excess tested =
      list.size() > 1 ? settings.tests_nodes_of_lists_from : settings.tests_nodes_from;
  std::optional<std::string> refusal;
  for (const Partition* partition : list) {
    if (enforce == Enforce::kNo && excess_in(fit.job(), gates, *partition) < tested) continue;
    Finding finding = test_nodes(fit, gates, *partition);
    if (finding.fits && enforce != Enforce::kAll) return std::nullopt;
    if (enforce == Enforce::kNo || !refusal) refusal = std::move(finding.refusal);
  }
  if (!refusal) return std::nullopt;
  return Refused{Refused::Cause::kNodes, "size", std::move(*refusal)};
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
    if (const auto closed = gates.denied_by_minimum(*partition)) return refusal_of(*closed);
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
