#include "review/borrowers.hpp"

namespace steward {
namespace {

using Preemption = ClusterSettings::Preemption;

/// A suspended job keeps its memory and its GPUs.
std::string fault_of_mode(std::string_view what, PreemptMode mode) {
  if (mode == PreemptMode::kRequeue || mode == PreemptMode::kCancel) return "";
  return text("{} has PreemptMode={}; it needs REQUEUE or CANCEL", what, name_of(mode));
}

const Partition* partition_named(const Site& site, const std::string& name) {
  const ManagedPartition* managed = site.managed_named(name);
  return managed != nullptr ? &managed->partition() : site.cluster->find_partition(name);
}

/// Every node of the pool needs a partition above the borrower's, for the holder's job to come by.
std::string fault_by_partition(const Site& site, const Guarantee& guarantee,
                               const std::string& name) {
  const Partition* lent = partition_named(site, name);
  if (lent == nullptr) return "it is no class or partition, and this cluster preempts by partition";
  std::string fault = fault_of_mode("partition " + printable(lent->name), lent->preempt_mode);
  if (!fault.empty()) return fault;
  NodeSet safe = guarantee.pool & lent->nodes;
  const auto reach = [&](const Partition& partition) {
    if (partition.tier > lent->tier) safe -= partition.nodes;
  };
  for (const Partition& partition : site.cluster->partitions()) reach(partition);
  for (const ManagedPartition& managed : site.managed) reach(managed.partition());
  if (safe.empty()) return "";
  return text("no partition on {} has a PriorityTier above its {}",
              printable(site.nodes().hostlist(safe)), lent->tier);
}

std::string fault_by_qos(const Site& site, const Records& records, const Borrower& borrower) {
  const std::optional<Qos> lent = records.qos(borrower.qos);
  if (!lent) return "it is no QOS, nor a class with one, and this cluster preempts by QOS";
  std::string fault =
      fault_of_mode("QOS " + printable(lent->name),
                    lent->preempt_mode.value_or(site.cluster->settings().preempt_mode));
  if (!fault.empty()) return fault;
  for (const Qos& other : records.all_qos()) {
    if (has(other.preempts, lent->name)) return "";
  }
  return text("no QOS has Preempt={}", printable(lent->name));
}

/// Slurm goes by the QOS of the holder's job, which is mostly its association's default.
void warn_of_weak_members(const GuaranteeEntry& entry, const Borrower& borrower,
                          const Records& records, Findings& findings) {
  for (const std::string& name : entry.members.qos) {
    const std::optional<Qos> own = records.qos(name);
    if (!own || has(own->preempts, borrower.qos)) continue;
    findings.warnings.push_back(
        text("{}: qos {} cannot preempt {}, so its jobs would wait for the borrowers to end",
             entry.place, printable(name), printable(borrower.qos)));
  }
  if (!entry.members.qos.empty()) return;
  for (const std::string& name : entry.members.users) {
    const Identity user{std::nullopt, name};
    const std::optional<Association> association = records.association({.user = &user}, "");
    const std::optional<Qos> own =
        association ? records.qos(association->default_qos) : std::nullopt;
    if (!own || has(own->preempts, borrower.qos)) continue;
    findings.warnings.push_back(
        text("{}: the default QOS of {}, {}, cannot preempt {}, so its jobs would wait for the "
             "borrowers to end",
             entry.place, printable(name), printable(own->name), printable(borrower.qos)));
  }
}

}  // namespace

Findings check_borrowers(const Site& site, const Records& records) {
  Findings findings;
  const Preemption preemption = site.cluster->settings().preemption;
  const std::vector<Borrower>& borrowers = site.policy->borrowers;
  for (GuaranteeIndex index = 0; index < site.guarantees.size(); ++index) {
    const GuaranteeEntry& entry = site.policy->guarantees[index];
    for (std::size_t bit = 0; bit < borrowers.size(); ++bit) {
      if ((entry.lend_to >> bit & 1U) == 0) continue;
      const Borrower& borrower = borrowers[bit];
      std::string fault = "this cluster preempts nothing; set PreemptType and PreemptMode";
      if (preemption == Preemption::kByPartition) {
        fault.clear();
        for (const std::string& name : borrower.partitions) {
          if (fault.empty()) fault = fault_by_partition(site, site.guarantees[index], name);
        }
      } else if (preemption == Preemption::kByQos && !records.has_accounts()) {
        findings.notes.push_back(
            text("{}: the QOSs cannot be seen from here, so lend_to {} is not checked", entry.place,
                 printable(borrower.name)));
        continue;
      } else if (preemption == Preemption::kByQos) {
        fault = fault_by_qos(site, records, borrower);
        if (fault.empty()) warn_of_weak_members(entry, borrower, records, findings);
      }
      if (fault.empty()) continue;
      findings.errors.push_back(text("{}: Slurm could not take back what is lent to {}: {}",
                                     entry.place, printable(borrower.name), fault));
    }
  }
  return findings;
}

}  // namespace steward
