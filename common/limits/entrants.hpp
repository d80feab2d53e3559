#pragma once

// Who can enter a partition, by the site's associations.

#include "model/accounting.hpp"
#include "model/cluster.hpp"

namespace steward {

/// It holds every association that the records list.
class Entrants {
 public:
  Entrants(const Cluster& cluster, const Records& records);

  [[nodiscard]] bool are_known() const { return !all_.empty(); }
  /// Those that Slurm would use for a job there, and that pass its gates for accounts and QOSs.
  [[nodiscard]] std::vector<const UserAssociation*> of(const Partition& partition) const;
  /// The accounts that have an association for this very partition.
  [[nodiscard]] Names accounts_for(const Partition& partition) const;
  /// The QOS that a job gets there by default, if that is the same for everyone.
  [[nodiscard]] std::optional<std::string> common_qos(const Partition& partition) const;
  /// The QOSs that a job can have there.
  [[nodiscard]] Names usable_qos(const Partition& partition) const;
  /// Whether some QOS preempts this one.
  [[nodiscard]] bool is_preempted(const std::string& qos) const { return has(preempted_, qos); }

 private:
  const ClusterSettings& settings_;
  std::vector<UserAssociation> all_;
  Names preempted_;
};

}  // namespace steward
