#include "report/access.hpp"

#include "admission/admit.hpp"
#include "limits/gates.hpp"
#include "limits/look_up.hpp"
#include "routing/ownership.hpp"

namespace steward {
namespace {

/// A job of which only the user, the account, the QOS and the partition are known. A rule that
/// depends on anything else may let some other job through, so it closes nothing.
Admission probe(const Site& site, const Records& records, const Job& job) {
  Request request{.job = job, .records = &records};
  request.unknown = kOptionFields - FieldSet{JobField::kUid, JobField::kAccount, JobField::kQos,
                                             JobField::kPartition};
  return admit(site, request);
}

/// Why no job at all of this user, account and QOS gets in.
std::optional<std::string> barrier(const Site& site, const Records& records, const Job& job,
                                   const Gates& gates, const Partition& partition) {
  if (auto refused = gates.account_refusal()) return refused->reason;
  auto closed = gates.closed(partition, Minutes(1));
  if (closed && closed->gate != "limits" && closed->gate != "max_memory")
    return std::move(closed->reason);
  if (!site.policy->rules || site.policy->audit) return std::nullopt;
  Job named = job;
  named.partitions = {partition.name};
  const auto refused = probe(site, records, named).refusal;
  return refused && refused->id.starts_with("rule:") ? std::optional(refused->reason)
                                                     : std::nullopt;
}

class Survey {
 public:
  Survey(const Site& site, const Records& records)
      : site_(site),
        records_(records),
        open_(site.cluster->partitions().size()),
        reasons_(open_.size()) {}

  void add_account(Job job) {
    look_up_names(site_, records_, job);
    const std::string any_qos = join(records_.association(job, "").value_or(Association()).qos);
    for (const Membership& m : site_.candidates(job.principal())) {
      if (site_.passes_gates(job, m, any_qos))
        add_once(access_.owners, site_.owners[m.owner].entry->name);
    }
    Principal principal = job.principal();
    principal.qos = any_qos;
    for (const GuaranteeIndex index : site_.holders->all_of(principal)) {
      if (!site_.guarantees[index].amount.empty()) add_once(access_.guarantees, index);
    }
    const Ownership ownership(site_, job, records_);
    for (std::size_t i = 0; i < open_.size(); ++i) {
      const Partition& partition = site_.cluster->partitions()[i];
      const auto association = records_.association(job, partition.name);
      for (const std::string& qos : association ? association->qos : Names{""})
        try_partition(i, job, qos, ownership);
    }
    for (const auto* kind : {&site_.policy->classes, &site_.policy->preempt_classes}) {
      for (const JobClass& job_class : *kind) try_class(job, job_class);
    }
  }

  Access result() {
    for (std::size_t i = 0; i < open_.size(); ++i) {
      if (site_.cluster->partitions()[i].is_hidden && !open_[i].is_routed) continue;
      if (open_[i].partition != nullptr) {
        access_.partitions.push_back(std::move(open_[i]));
      } else {
        access_.closed.emplace_back(site_.cluster->partitions()[i].name, reasons_[i]);
      }
    }
    return std::move(access_);
  }

 private:
  void try_partition(std::size_t index, Job job, const std::string& qos,
                     const Ownership& ownership) {
    const Partition& partition = site_.cluster->partitions()[index];
    job.qos = qos;
    const Fit fit(site_, job);
    const Gates gates(fit, records_, job.qos);
    if (auto reason = barrier(site_, records_, job, gates, partition)) {
      if (reasons_[index].empty()) reasons_[index] = std::move(*reason);
      return;
    }
    OpenPartition& open = open_[index];
    open.partition = &partition;
    const ManagedPartition* managed = site_.managed_named(partition.name);
    if (managed != nullptr && managed->is_owners())
      open.owner = site_.owners[managed->owner].entry->name;
    if (!job.account.empty()) add_once(open.accounts, job.account);
    if (!qos.empty()) add_once(open.qos, qos);
    open.max_time =
        std::max(open.max_time, std::min(gates.wall_limit(partition),
                                         gates.lifts_max_time() ? kUnlimited : partition.max_time));
    const auto& offers = ownership.offers();
    open.is_routed = open.is_routed || (site_.owners.empty() && partition.is_default) ||
                     std::any_of(offers.begin(), offers.end(),
                                 [&](const Offer& offer) { return offer.partition == &partition; });
    open.is_preemptible =
        open.is_preemptible || !preemptible_in(site_, job, {&partition}, records_).empty();
  }

  void try_class(Job job, const JobClass& job_class) {
    // A real partition wins over a class of its name, which a job then gets only by its time.
    if (job_class.preempt || site_.cluster->find_partition(job_class.name) == nullptr) {
      job.partitions = {job_class.name};
    } else {
      job.time_limit = job_class.max_time;
    }
    const Admission admission = probe(site_, records_, job);
    if (admission.refusal) return;
    for (const Partition* partition : admission.route.partitions) {
      if (closed_gate(site_, admission.job, records_, *partition)) continue;
      auto known = std::find_if(access_.classes.begin(), access_.classes.end(),
                                [&](const OpenClass& one) { return one.job_class == &job_class; });
      OpenClass& open = known != access_.classes.end()
                            ? *known
                            : access_.classes.emplace_back(OpenClass{&job_class});
      open.max_time = std::max(open.max_time, std::min(job_class.max_time, partition->max_time));
      add_once(open.partitions, partition->name);
    }
  }

  const Site& site_;
  const Records& records_;
  Access access_;
  std::vector<OpenPartition> open_;  ///< By partition; the next likewise.
  Names reasons_;
};

}  // namespace

Access access_of(const Site& site, const Records& records, const Identity& user,
                 const Names& accounts) {
  Survey survey(site, records);
  for (const std::string& account : accounts.empty() ? Names{""} : accounts)
    survey.add_account({.user = &user, .uid = user.uid, .account = account});
  return survey.result();
}

}  // namespace steward
