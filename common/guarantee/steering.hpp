#pragma once

#include <functional>

#include "guarantee/queue.hpp"

// Finds nodes for one job within the rule. Only Slurm's select plugin knows which nodes will do, so
// this makes it a few offers, each with the holds further out of the way, and checks what it picks.

namespace steward {

/// Everything that the guarantees decide on, apart from the queue.
struct Situation {
  const Ledger* ledger;
  Scene scene;  ///< Of the ledger's usage.
  const Holds* holds;
  const PlannedJobs* planned;
  UnixTime now;
};

struct NodeRequest {
  Rank rank;
  JobShape shape;
  NodeSet candidates;            ///< What Slurm offers.
  std::size_t wanted_nodes = 1;  ///< The top of its range.
  bool is_for_now = true;        ///< Or else for the earliest time.
  bool can_preempt = false;
  const Start* start = nullptr;  ///< If it is being started ahead of the queue.
};

enum class Victims { kNone, kBorrowers, kAny };

struct NodeOffer {
  NodeSet nodes;
  Parts parts = {};      ///< What to leave of some of them.
  NodeSet avoided = {};  ///< To be taken last.
  Victims victims = Victims::kNone;
  std::size_t most_nodes = SIZE_MAX;
};

struct NodePick {
  Allocation allocation;
  UnixTime start = 0;
  std::vector<JobId> victims = {};
};

struct NodeChoice {
  NodeOffer offer;
  NodePick pick;         ///< It starts when both the nodes and the rule allow.
  bool is_last = false;  ///< The select plugin has been asked nothing since.
};

using Select = std::function<std::optional<NodePick>(const NodeOffer&)>;

std::optional<NodeChoice> choose_nodes(const Situation& situation, const NodeRequest& request,
                                       const Select& select);

/// Those of `jobs` that a job may preempt, in their order. Nobody else may preempt a job that runs
/// within its holder's share. The jobs within a guarantee of whole nodes are behind the barrier.
std::vector<JobId> allowed_victims(const Situation& situation, const Claim& claim, Victims victims,
                                   std::vector<JobId> jobs);

}  // namespace steward
