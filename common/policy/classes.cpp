// `classes`: how long jobs may run, and on whose nodes.

#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostClasses = 32;

void read_classes(const Field& field, const Section& section, Policy& policy) {
  std::vector<JobClass>& classes = policy.classes;
  for (const Field& entry : section.entries(field, kMostClasses)) {
    JobClass next{name_of(entry), entry.place(), entry.require("max_time").time(),
                  entry.require("runs_on").one_of({"any", "affiliated"}) == "any", ""};
    if (const auto qos = entry.find("qos")) next.qos = lower(qos->word());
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
  if (!classes.empty()) policy.plugins.require(&Plugins::job_submit, "owners or classes");
}

}  // namespace

Section classes_section() { return {"classes", {"max_time", "runs_on", "qos"}, read_classes}; }

}  // namespace steward
