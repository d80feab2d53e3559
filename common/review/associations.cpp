// Some sites close a partition, or make its jobs preemptible, by associations alone.

#include "limits/entrants.hpp"
#include "review/review.hpp"
#include "site/layout.hpp"

namespace steward {
namespace {

bool is_class_by_qos(const Site& site, const ManagedPartition& managed) {
  return managed.is_adopted && managed.job_class != nullptr &&
         site.cluster->settings().preemption == ClusterSettings::Preemption::kByQos;
}

void review_owner(const Site& site, const ManagedPartition& managed, const Entrants& entrants,
                  Findings& findings) {
  const Partition& partition = managed.partition();
  const Names& accounts = site.owners[managed.owner].members.accounts;
  if (entrants.accounts_for(partition).empty()) {
    return findings.errors.push_back(
        text("partition {} has AllowAccounts=ALL, but the policy needs {}, or associations for "
             "that partition",
             partition.name, printable(join(accounts))));
  }
  Names strangers;
  for (const UserAssociation* one : entrants.of(partition)) {
    const Association& association = one->association;
    if (!is_member({nullptr, association.account, association.parents}, kByAccount, accounts))
      strangers.push_back(association.account);
  }
  if (!strangers.empty())
    findings.notes.push_back(
        text("by their associations, the accounts {} may name partition {} too",
             printable(join(sorted(strangers), ", ")), partition.name));
}

}  // namespace

bool rests_on_associations(const Site& site) {
  return std::any_of(site.managed.begin(), site.managed.end(),
                     [&](const ManagedPartition& managed) {
                       return managed.is_closed_by_associations || is_class_by_qos(site, managed);
                     });
}

Findings review_associations(const Site& site, const Records& records) {
  Findings findings;
  if (!rests_on_associations(site)) return findings;
  const Entrants entrants(*site.cluster, records);
  for (const ManagedPartition& managed : site.managed) {
    const bool is_class = is_class_by_qos(site, managed) && managed.job_class->qos.empty();
    if (!is_class && !managed.is_closed_by_associations) continue;
    if (!entrants.are_known()) {
      findings.notes.push_back(text(
          "{}: the associations cannot be seen from here, so it is not checked that they {}",
          place_of(site, managed), is_class ? "make its jobs preemptible" : "close its partition"));
    } else if (!is_class) {
      review_owner(site, managed, entrants, findings);
    } else if (const Names usable = entrants.usable_qos(managed.partition());
               !usable.empty() && std::ranges::none_of(usable, [&](const auto& qos) {
                 return entrants.is_preempted(qos);
               })) {
      findings.errors.push_back(
          text("{}: no QOS that a job in partition {} can have is preempted; give the class a qos "
               "that is",
               place_of(site, managed), managed.wanted.name));
    }
  }
  return findings;
}

}  // namespace steward
