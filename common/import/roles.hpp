#pragma once

// What each of a site's partitions is for, as far as its gates and the associations tell.

#include "limits/entrants.hpp"

namespace steward {

class Roles {
 public:
  /// Both must outlive this.
  Roles(const Cluster& cluster, const Records& records);

  /// Whether it keeps out someone whom the default partition admits.
  [[nodiscard]] bool is_closed(const Partition& partition) const;
  /// The accounts of a partition that has no list of members, and that associations close.
  [[nodiscard]] Names accounts_by_association(const Partition& partition) const;
  /// Whether a closed partition is for guests on others' nodes, rather than for those who bought
  /// them.
  [[nodiscard]] bool is_for_guests(const Partition& partition) const;

  struct Preemption {
    PreemptMode mode = PreemptMode::kOff;
    std::string qos = {};  ///< Under preempt/qos, if every job there has it by default.
  };
  /// How Slurm ends the partition's jobs for others.
  [[nodiscard]] Preemption preemption_in(const Partition& partition) const;

  /// The default partition, and then the public ones that have a kind of node that it lacks. They
  /// have none of the `owned` nodes.
  [[nodiscard]] std::vector<const Partition*> pools(const NodeSet& owned) const;

 private:
  [[nodiscard]] bool is_closed_by_qos(const Partition& partition) const;
  [[nodiscard]] bool is_shunned(const Partition& partition) const;

  const Cluster& cluster_;
  const Records& records_;
  Entrants entrants_;
  const Partition* default_;
  Names default_users_;  ///< Those who may enter the default partition.
};

}  // namespace steward
