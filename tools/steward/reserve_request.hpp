#pragma once

// The arguments of `steward reserve`, sorted into those that choose nodes and the rest.

#include "placement/reservation_nodes.hpp"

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

Result<ReserveRequest> parse_reserve_request(const Catalog& catalog, const Names& arguments);

}  // namespace steward
