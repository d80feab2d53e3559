#pragma once

// What a job names with --partition, and the class, time and QOS that follow from that.

#include "limits/verdict.hpp"

namespace steward {

struct Named {
  std::vector<const Partition*> partitions;
  const JobClass* job_class = nullptr;  ///< The longest class named that has no `preempt`.
  const JobClass* preemptible =
      nullptr;               ///< A class with `preempt`, whose partition is among the above.
  bool has_unknown = false;  ///< Slurm refuses such a job.

  /// Whether Steward is to add partitions of its own choice.
  [[nodiscard]] bool wants_routing() const { return partitions.empty() || job_class != nullptr; }
};

std::optional<Refused> read_names(const Site& site, const Job& job, Named& named);

/// The time that the policy gives a job without one. Nothing leaves it to Slurm.
std::optional<Minutes> default_time(const Site& site, const Job& job, const Named& named);

/// Fills in the route's class and QOS, for a job of this length.
std::optional<Refused> choose_class(const Site& site, const Job& job, const Named& named,
                                    Minutes time, Routed& routed);

}  // namespace steward
