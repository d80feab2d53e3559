#pragma once

// Which nodes a reservation or a job takes first.

#include "lang/filter.hpp"
#include "model/node_order.hpp"
#include "site/site.hpp"

namespace steward {

/// The first `count` of `nodes` by the filter's order terms, or else by lowest weight.
std::vector<NodeIndex> in_order(const Catalog& catalog, const Filter& filter, const NodeSet& nodes,
                                std::size_t count);

/// What bears on a job's choice within one partition. Slurm's own weights decide among equals.
struct JobPreferences {
  NodeSet held_for_others;
  NodeSet meant_for_it;       ///< Of flavors whose `only_for` the job passes.
  NodeSet used_by_holder;     ///< A holder fills its own nodes before it takes more,
  NodeSet counts_for_holder;  ///< and takes those that its guarantee is kept on.
  std::vector<Membership> memberships;
};

NodeOrder job_order(const Site& site, const JobPreferences& job);

}  // namespace steward
