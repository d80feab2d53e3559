// `classes` and `default_time`: how long jobs may run, and on whose nodes.

#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostClasses = 32;

void read_preempt(const Field& entry, JobClass& job_class) {
  const auto preempt = entry.find("preempt");
  const auto grace = entry.find("grace");
  const auto partition = entry.find("partition");
  const auto automatic = entry.find("automatic");
  if (!preempt) {
    for (const auto& field : {grace, partition, automatic}) {
      if (field) field->refuse("this key is for a class with preempt");
    }
    return;
  }
  job_class.preempt = preempt->one_of({"requeue", "cancel"}) == "cancel" ? PreemptMode::kCancel
                                                                         : PreemptMode::kRequeue;
  if (grace) job_class.grace = grace->take(parse_seconds(grace->word()));
  if (partition) job_class.partition = partition->word();
  if (automatic) job_class.is_automatic = automatic->flag();
  if (job_class.is_automatic && !job_class.qos.empty())
    automatic->refuse("a QOS is the whole job's, so a class with a qos cannot share a job's list");
  if (!job_class.runs_on_any)
    entry.require("runs_on").refuse("a class with preempt runs on any node");
  if (same_word(job_class.name, "DEFAULT")) entry.refuse("Slurm allows no partition of this name");
}

void read_classes(const Field& field, const Section& section, Policy& policy) {
  std::vector<JobClass>& classes = policy.classes;
  for (const Field& entry : section.entries(field, kMostClasses)) {
    JobClass next{name_of(entry), entry.place(), entry.require("max_time").time(),
                  entry.require("runs_on").one_of({"any", "affiliated"}) == "any", ""};
    if (const auto qos = entry.find("qos")) next.qos = lower(qos->word());
    read_preempt(entry, next);
    policy.plugins.require(&Plugins::job_submit, "owners or classes");
    if (next.preempt) {
      policy.preempt_classes.push_back(std::move(next));
      continue;
    }
    for (const JobClass& other : classes) {
      if (other.max_time == next.max_time)
        entry.refuse(text("{} has the same max_time", other.name));
      // A partition has a longest time but no shortest, so Slurm could not enforce this.
      if (other.runs_on_any != next.runs_on_any &&
          next.runs_on_any == (next.max_time > other.max_time)) {
        entry.refuse(
            text("a class that runs on any node must be shorter than each affiliated one; "
                 "compare {}",
                 other.name));
      }
    }
    classes.push_back(std::move(next));
  }
  std::sort(classes.begin(), classes.end(),
            [](const JobClass& a, const JobClass& b) { return a.max_time < b.max_time; });
  // Otherwise a job could be preemptible in a class that says nothing of it.
  for (const JobClass& preemptible : policy.preempt_classes) {
    for (const JobClass& other : classes) {
      if (!other.qos.empty() && other.qos == preemptible.qos)
        field.refuse(text("{} and {} need a qos each, since only {} has preempt", other.name,
                          preemptible.name, preemptible.name));
    }
  }
}

void read_default_time(const Field& field, const Section& /*section*/, Policy& policy) {
  policy.default_time = field.time();
  policy.plugins.require(&Plugins::job_submit, "a default_time");
}

}  // namespace

Section classes_section() {
  return {"classes",
          {"max_time", "runs_on", "qos", "preempt", "grace", "partition", "automatic"},
          read_classes};
}

Section default_time_section() { return {"default_time", {}, read_default_time}; }

}  // namespace steward
