// Under preempt/qos, only a job's QOS decides whether it can be preempted. slurmdbd keeps those, so
// Steward cannot generate them, and checks them instead.

#include "review/review.hpp"

namespace steward {
namespace {

const Qos* find_qos(const std::vector<Qos>& all, const std::string& name) {
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Qos& qos) { return qos.name == name; });
  return found == all.end() ? nullptr : &*found;
}

void require_safe(const JobClass& job_class, const std::vector<Qos>& all, Findings& findings) {
  for (const Qos& other : all) {
    if (!has(other.preempts, job_class.qos)) continue;
    return findings.errors.push_back(
        text("{}: qos {} can be preempted by {}, so every job of this class could be, an owner's "
             "on its own nodes too; give that qos to a class with preempt",
             job_class.place, job_class.qos, other.name));
  }
}

void require_giving_way(const Site& site, const JobClass& job_class, const Qos& qos,
                        const std::vector<Qos>& all, Findings& findings) {
  const auto error = [&](const std::string& is, const std::string& should) {
    findings.errors.push_back(text("{}: qos {} has {}; run 'sacctmgr modify qos {} set {}'",
                                   job_class.place, qos.name, is, qos.name, should));
  };
  const PreemptMode mode = qos.preempt_mode.value_or(site.cluster->settings().preempt_mode);
  if (mode != job_class.preempt)
    error(text("PreemptMode={}", name_of(mode)),
          text("PreemptMode={}", name_of(job_class.preempt.value_or(mode))));
  if (job_class.grace && qos.grace != job_class.grace)
    error(text("a GraceTime of {} s", qos.grace.count()),
          text("GraceTime={}", job_class.grace->count()));
  // Jobs whose class has no qos get their association's, which at most sites is `normal`.
  Names owners_qos;
  for (const JobClass& other : site.policy->classes)
    add_once(owners_qos, other.qos.empty() ? std::string("normal") : other.qos);
  if (owners_qos.empty()) owners_qos.emplace_back("normal");
  const bool has_preemptor = std::any_of(
      all.begin(), all.end(), [&](const Qos& other) { return has(other.preempts, qos.name); });
  for (const std::string& name : owners_qos) {
    const Qos* other = find_qos(all, name);
    if (other == nullptr || has(other->preempts, qos.name)) continue;
    // Which QOSs preempt a partition that the site had before is the site's affair.
    if (name == "normal" && has_preemptor && !job_class.partition.empty()) continue;
    (name == "normal" && has_preemptor ? findings.warnings : findings.errors)
        .push_back(text("{0}: jobs with qos {1} cannot take their nodes back from this class; run "
                        "'sacctmgr modify qos {1} set Preempt+={2}'",
                        job_class.place, name, qos.name));
  }
}

}  // namespace

Findings review_qos(const Site& site, const Records& records) {
  Findings findings;
  const std::vector<Qos> all = records.all_qos();
  const bool by_qos = site.cluster->settings().preemption == ClusterSettings::Preemption::kByQos;
  for (const auto* kind : {&site.policy->classes, &site.policy->preempt_classes}) {
    for (const JobClass& job_class : *kind) {
      if (job_class.qos.empty()) continue;
      const Qos* qos = find_qos(all, job_class.qos);
      if (all.empty()) {
        findings.warnings.push_back(
            text("{}: qos {} was not checked, since the controller shows no QOSs", job_class.place,
                 printable(job_class.qos)));
      } else if (qos == nullptr) {
        findings.errors.push_back(
            text("{}: there is no qos {}", job_class.place, printable(job_class.qos)));
      } else if (by_qos && job_class.preempt) {
        require_giving_way(site, job_class, *qos, all, findings);
      } else if (by_qos) {
        require_safe(job_class, all, findings);
      }
    }
  }
  const auto require_known = [&](const auto& entries) {
    for (const auto& entry : entries) {
      for (const std::string& name : entry.members.qos) {
        if (!all.empty() && find_qos(all, name) == nullptr)
          findings.errors.push_back(text("{}: there is no qos {}", entry.place, printable(name)));
      }
    }
  };
  require_known(site.policy->owners);
  require_known(site.policy->guarantees);
  return findings;
}

}  // namespace steward
