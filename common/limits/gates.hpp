#pragma once

// Slurm's own reasons to keep a job out of a partition: those of _part_access_check() and
// job_limits_check(), of associations, and of a partition's QOS. One such partition in a list can
// refuse or strand the whole job, so routing lists none. Whether the nodes suffice is for `Fit`.

#include "limits/fit.hpp"

namespace steward {

class Gates {
 public:
  /// All must outlive this. `qos` is one name or a list, or empty for the association's default.
  Gates(const Fit& fit, const Records& records, const std::string& qos);

  /// `time` is nothing for a job that leaves its limit to Slurm.
  [[nodiscard]] std::optional<Closed> closed(const Partition& partition,
                                             std::optional<Minutes> time) const;
  /// Only by the partition's state and gates.
  [[nodiscard]] std::optional<Closed> closed_by_access(const Partition& partition) const;
  /// With DenyOnLimit, Slurm refuses a job below a MinTRESPerJob at once.
  [[nodiscard]] std::optional<Closed> denied_by_minimum(const Partition& partition) const;
  /// Slurm refuses the account or a QOS, whatever the partition.
  [[nodiscard]] std::optional<Refused> account_refusal() const;
  /// Slurm allows such a partition in no list.
  [[nodiscard]] bool has_association_for(const Partition& partition) const;
  /// Whether every QOS of the job has PartitionTimeLimit.
  [[nodiscard]] bool lifts_max_time() const { return all_have(&Qos::lifts_max_time); }
  [[nodiscard]] bool lifts_min_nodes() const { return all_have(&Qos::lifts_min_nodes); }
  [[nodiscard]] bool lifts_max_nodes() const { return all_have(&Qos::lifts_max_nodes); }
  /// The upper end of the job's range of nodes, as Slurm stores it. Zero if it has none.
  [[nodiscard]] std::uint64_t range_end(const Partition& partition) const;
  /// From 26.05, Slurm refuses a job that MinNodes raises to more nodes than it has tasks.
  [[nodiscard]] bool has_too_few_tasks(const Partition& partition) const;
  /// The longest time that the job's QOS or association allows there, whatever its MaxTime.
  [[nodiscard]] Minutes wall_limit(const Partition& partition) const;
  [[nodiscard]] const std::vector<Qos>& qos() const { return qos_; }
  /// Whether Slurm gives the job the same QOS in both.
  [[nodiscard]] bool has_same_qos(const Partition& a, const Partition& b) const;
  /// Slurm cuts a job with --time-min to a partition's MaxTime, unless it refuses it for that.
  [[nodiscard]] bool may_be_cut_to(const Partition& partition) const;

  // budgets.cpp has the limits that depend on what others have used, or on a job's price.

  struct Excess {
    Closed closed;
    bool refuses = false;  ///< Otherwise the job would wait there, or end before its time.
  };
  /// Whether `excess` can find more in one of these partitions than in another.
  [[nodiscard]] bool limits_differ(const std::vector<const Partition*>& partitions) const;
  /// Slurm works out a job's billing by the first partition of its list, which is `priced_in`.
  [[nodiscard]] std::optional<Excess> excess(const Partition& partition, const Partition& priced_in,
                                             std::optional<Minutes> time) const;
  /// One more than what is left of the budgets that hold in the partition and not in the pool, and
  /// at whose end Slurm ends running jobs.
  [[nodiscard]] Tres deadly_budget(const Partition& partition, const Partition& pool) const;
  /// The partition is closed if other jobs could spend that budget before this one ends.
  [[nodiscard]] std::optional<Closed> by_deadly_budget(const Partition& partition,
                                                       const Tres& budget,
                                                       std::optional<Minutes> time) const;
  /// What Slurm gives a job without a time limit in this partition.
  [[nodiscard]] Minutes usual_time(const Partition& partition) const;

 private:
  [[nodiscard]] bool all_have(bool Qos::*flag) const;
  [[nodiscard]] std::optional<Association> association_for(const Partition& partition) const;
  [[nodiscard]] JobLimits limits_in(const Partition& partition,
                                    const std::optional<Association>& association) const;
  /// On the fewest nodes, with its billing.
  [[nodiscard]] Tres charged_in(const Partition& partition, const Partition& priced_in) const;
  [[nodiscard]] std::optional<Excess> by_counts(
      const Partition& partition, const std::optional<Association>& association) const;
  [[nodiscard]] std::optional<Closed> by_user(const Partition& partition) const;
  [[nodiscard]] std::optional<Closed> by_account(
      const Partition& partition, const std::optional<Association>& association) const;
  [[nodiscard]] std::optional<Closed> by_size(const Partition& partition) const;
  [[nodiscard]] bool denies_on_limit(const Partition& partition) const;
  [[nodiscard]] std::optional<Closed> by_limits(const Partition& partition, const JobLimits& limits,
                                                std::optional<Minutes> time) const;

  const Fit& fit_;
  const Site& site_;
  const Job& job_;
  const Records& records_;
  bool knows_accounts_;
  bool names_qos_;
  std::optional<Association> association_;  ///< The one without a partition.
  std::vector<Qos> qos_;                    ///< Empty if unknown.
  Names unknown_qos_;
};

/// Slurm raises a job that names no size to the MinNodes of its only partition.
inline bool would_grow(const Job& job, const Partition& partition) {
  return job.resources.min_nodes == 0 && job.required.empty() && partition.min_nodes > 1;
}

/// As Slurm's validate_group(): the user is on the controller's list of members, or has the group
/// as the primary one while that list is not empty. True outside the controller, where there is no
/// list.
bool slurm_knows_member(const Job& job, const Partition& partition);

/// Whether the user is in the partition's AllowGroups, or among the `users` that it is for.
bool lists_member(const Site& site, const Job& job, const Partition& partition);

/// For the job with its own QOS and time.
std::optional<Closed> closed_gate(const Site& site, const Job& job, const Records& records,
                                  const Partition& partition);
std::optional<Refused> slurm_refuses_account(const Site& site, const Job& job,
                                             const Records& records);

/// Slurm's answer to a submission that names these partitions, under the site's EnforcePartLimits.
/// A job that it accepts may still never start.
std::optional<Refused> slurm_would_refuse(const Site& site, const Job& job,
                                          const std::vector<const Partition*>& partitions,
                                          const Records& records);

/// Those of the partitions in which another job could preempt this one.
Names preemptible_in(const Site& site, const Job& job,
                     const std::vector<const Partition*>& partitions, const Records& records);

}  // namespace steward
