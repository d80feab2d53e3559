#pragma once

#include "admission/admit.hpp"

// What `steward explain` says of a job: the policy's answer, and then Slurm's own.

namespace steward {

struct Explanation {
  /// The nodes that one step of routing took away, and how many were left after it.
  struct Loss {
    std::string step;
    NodeSet lost;
    std::size_t left = 0;
  };

  Admission admission;
  std::optional<Refused> refusal;  ///< The policy's, or else Slurm's.
  bool is_refused_by_slurm = false;
  Names warnings;
  std::vector<Loss> losses;
  NodeSet nodes;  ///< Those that are left in the end.
  std::vector<Closed> closed;
  Names preemptible_in;
};

/// For a job that is yet to be submitted.
Explanation explain_request(const Site& site, Request request);

/// For a job that Slurm has taken, and has in the partitions `placed`.
Explanation explain_queued(const Site& site, Request request, const Names& placed);

/// Where such a job can start, also if the policy would place or refuse it differently today.
NodeSet suitable_nodes(const Site& site, const Explanation& explanation, const Names& placed);

}  // namespace steward
