#pragma once

// What `steward reserve` will ask of Slurm: which nodes, from which partition.

#include "placement/reservation_nodes.hpp"
#include "site/site.hpp"

namespace steward {

struct ReserveRequest {
  std::string filter;
  std::optional<std::size_t> count;
  std::string nodes;  ///< ALL for `NodeCnt=all`.
  std::string spec;
  Names passed;  ///< For scontrol, as typed.

  // Read from `passed`, to tell which nodes are free.
  std::string name;
  std::string partition;
  std::uint64_t cores = 0;  ///< At least; 1 where only Slurm can count them.
  ReservationState wanted;  ///< Its times and flags.
  Names other_keys;         ///< Those of `passed` but the name and the partition.
};

struct ReservePlan {
  std::string features;
  Filter filter;
  std::optional<std::size_t> count;  ///< What the reservation must have in the end.
  NodeSet matching;
  NodeSet nodes;  ///< Where the controller chooses, those that it is expected to.
  bool is_listed = false;
  std::string partition;     ///< The one that was searched; empty for the whole cluster.
  std::string availability;  ///< "5 match, 1 of them reserved"
  std::string why_there;     ///< Set if the search has left the first partition.

  /// The availability, and where.
  [[nodiscard]] std::string describe() const;
};

Result<ReservePlan> plan_creation(const Site& site, const ReserveRequest& request,
                                  const NodeUse& use);

/// `has_pending_jobs` keeps the reservation in its partition, unless the request names another.
Result<ReservePlan> plan_update(const Site& site, const ReserveRequest& request, const NodeUse& use,
                                bool has_pending_jobs);

}  // namespace steward
