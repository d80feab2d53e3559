#include "routing/classes.hpp"

namespace steward {
namespace {

using Cause = Refused::Cause;

Refused unknown_name(const Policy& policy, const std::string& name) {
  const Names classes = policy.class_names();
  return {Cause::kAccess, "unknown_partition",
          text("'{}' is neither a partition nor a class{}; drop --partition to be routed",
               printable(name), classes.empty() ? "" : " (" + join(classes, ", ") + ")")};
}

const JobClass* class_with_qos(const Policy& policy, const std::string& qos) {
  for (const auto* kind : {&policy.classes, &policy.preempt_classes}) {
    for (const JobClass& job_class : *kind) {
      if (same_word(job_class.qos, qos)) return &job_class;
    }
  }
  return nullptr;
}

/// A qos that belongs to no class is the user's own affair, except where only the class's own makes
/// a job preemptible.
std::optional<Refused> choose_qos(const Site& site, const Job& job, Minutes time, Routed& routed) {
  const JobClass* job_class = routed.job_class;
  const std::string wanted = job_class != nullptr ? job_class->qos : "";
  const Names asked = split_list(job.qos);
  if (asked.empty() && !wanted.empty()) routed.qos = wanted;
  const bool is_binding =
      job_class != nullptr && job_class->preempt && job_class->partition.empty() &&
      site.cluster->settings().preemption == ClusterSettings::Preemption::kByQos;
  for (const std::string& qos : asked) {
    const JobClass* other = class_with_qos(*site.policy, qos);
    if (same_word(qos, wanted) || (other == nullptr && !is_binding)) continue;
    // The site's own preemptible QOS may have had other uses, and only harms the job that has it.
    if (other != nullptr && other->preempt && !other->partition.empty() && !job.may_replace_qos)
      continue;
    if (job.may_replace_qos) {
      routed.qos = wanted;
    } else if (is_binding) {
      return Refused{Cause::kQos, "class_qos",
                     text("class {} runs under qos {}, not {}; drop --qos", job_class->name, wanted,
                          printable(qos))};
    } else {
      return Refused{Cause::kQos, "class_qos",
                     text("qos {} is for class {}, which a job of {} is not in; drop --qos or use "
                          "--partition={}",
                          other->qos, other->name, format_time(time), other->name)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Refused> read_names(const Site& site, const Job& job, Named& named) {
  const Policy& policy = *site.policy;
  for (const std::string& name : job.partitions) {
    // A real partition wins over a class of the same name.
    const ManagedPartition* managed = site.managed_named(name);
    const Partition* partition =
        managed != nullptr ? &managed->partition() : site.cluster->find_partition(name);
    const JobClass* job_class = partition == nullptr ? policy.class_named(name) : nullptr;
    if (job_class != nullptr && job_class->preempt) {
      managed = site.partition_of(*job_class);
      partition = &managed->partition();
    }
    if (partition != nullptr) {
      add_once(named.partitions, partition);
      if (managed != nullptr && managed->job_class != nullptr)
        named.preemptible = managed->job_class;
    } else if (job_class != nullptr) {
      if (named.job_class == nullptr || job_class->max_time > named.job_class->max_time)
        named.job_class = job_class;
    } else if (policy.classes.empty() && site.managed.empty()) {
      named.has_unknown = true;
    } else {
      return unknown_name(policy, name);
    }
  }
  // Slurm puts a job into its reservation's partition, unless it names several.
  if (!job.partitions.empty() || !job.reservation || has(job.reservation_name, ','))
    return std::nullopt;
  const Partition* partition = site.cluster->find_partition(job.reservation->partition);
  const ManagedPartition* managed = site.managed_named(job.reservation->partition);
  // On an owner's nodes, classes may have more to offer than its partition.
  if (partition == nullptr ||
      (managed != nullptr &&
       !(managed->is_adopted && (managed->job_class != nullptr || policy.classes.empty()))))
    return std::nullopt;
  named.partitions.push_back(partition);
  if (managed != nullptr) named.preemptible = managed->job_class;
  return std::nullopt;
}

std::optional<Minutes> default_time(const Site& site, const Job& job, const Named& named) {
  const Policy& policy = *site.policy;
  const Minutes at_least = job.time_min.value_or(Minutes(0));
  std::optional<Minutes> time;
  if (named.job_class != nullptr) {
    time = named.job_class->max_time;
  } else if (!named.partitions.empty() &&
             (site.is_sites_own(*named.partitions.front()) || named.preemptible != nullptr)) {
    return std::nullopt;
  } else if (!named.partitions.empty() && named.partitions.front()->default_time >= at_least) {
    time = named.partitions.front()->default_time;
  } else if (named.partitions.empty() && policy.default_time >= at_least) {
    time = policy.default_time;
  } else if (!policy.classes.empty()) {
    const JobClass* shortest = policy.class_for(at_least);
    time = shortest != nullptr ? shortest->max_time : at_least;
  }
  for (const Partition* partition : named.partitions) {
    if (time > partition->max_time) time = partition->max_time;
  }
  return time;
}

std::optional<Refused> choose_class(const Site& site, const Job& job, const Named& named,
                                    Minutes time, Routed& routed) {
  const auto is_of_class = [&](const Partition* partition) {
    const ManagedPartition* managed = site.managed_named(partition->name);
    return managed != nullptr && managed->job_class == named.preemptible;
  };
  const bool is_only_preemptible = named.preemptible != nullptr && named.job_class == nullptr &&
                                   std::ranges::all_of(named.partitions, is_of_class);
  // A QOS is the whole job's, so it would be preemptible in the other partitions too, or in none.
  if (named.preemptible != nullptr && !is_only_preemptible &&
      named.preemptible->partition.empty() && !named.preemptible->qos.empty()) {
    return Refused{Cause::kQos, "class_qos",
                   text("class {} has a qos of its own, so it cannot share a list; name it alone",
                        named.preemptible->name)};
  }
  routed.is_class_named = named.job_class != nullptr;
  routed.job_class = is_only_preemptible ? named.preemptible : named.job_class;
  if (routed.job_class == nullptr) routed.job_class = site.policy->class_for(time);
  const bool is_slurms_affair = is_only_preemptible && !named.preemptible->partition.empty();
  if (routed.job_class != nullptr && time > routed.job_class->max_time && !is_slurms_affair) {
    return Refused{Cause::kTime, "class_time",
                   text("class {} allows {}, not {}", routed.job_class->name,
                        format_time(routed.job_class->max_time), format_time(time))};
  }
  return choose_qos(site, job, time, routed);
}

}  // namespace steward
