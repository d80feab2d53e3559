#pragma once

// The nodes that a guarantee may be kept on, and the partitions by which its holder gets there.

#include "site/binding.hpp"

namespace steward {

/// A guarantee of the policy, with what it comes to at the site's time.
struct Deal {
  const GuaranteeEntry& entry;
  Members members;
  Tres amount;  ///< If it has none yet, what it gets within the notice.
};

class GuaranteePlaces : public Binding {
 public:
  explicit GuaranteePlaces(const Binding& binding);

  /// Fills in the guarantee's `pool` and `closed`, and the site's ways to it.
  void find(const Deal& deal, GuaranteeIndex index, Guarantee& next);
  [[nodiscard]] const Partition* partition_in(const Selector& from) const;

 private:
  enum class Reach { kWithAnyQos, kWithSomeQos };

  [[nodiscard]] bool has_its_gpus(const Deal& deal, NodeIndex node) const;
  [[nodiscard]] bool has_its_gpus(const Deal& deal, const NodeSet& nodes) const;
  [[nodiscard]] const Partition* home_pool(const Deal& deal) const;
  [[nodiscard]] NodeSet home_ground(const Deal& deal, Reach reach) const;
  [[nodiscard]] bool admits_all(const Partition& partition, const Deal& deal) const;
  [[nodiscard]] NodeSet open_nodes(const Deal& deal, bool default_only) const;
  [[nodiscard]] NodeSet closed_nodes(const Deal& deal, const NodeSet& pool) const;
  [[nodiscard]] bool are_enough(const NodeSet& nodes, const Tres& amount) const;
  NodeSet pool_of(const Deal& deal);
  void find_ways_to(const Deal& deal, GuaranteeIndex index, const NodeSet& pool);

  Holders borrowers_;
  std::vector<const Partition*> unmanaged_;
  NodeSet stopped_;  ///< The nodes of partitions that start no jobs.
};

}  // namespace steward
