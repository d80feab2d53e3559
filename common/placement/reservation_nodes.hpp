#pragma once

// Which nodes a reservation can have, and which of them it takes. `steward reserve` and the
// controller both choose here.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lang/filter.hpp"
#include "model/reservation.hpp"
#include "placement/period.hpp"

namespace steward {

/// A reservation as it stands, or as it is asked for.
struct ReservationState {
  std::string name;
  std::string features;
  std::string partition;
  NodeSet nodes;
  Period period;
  bool has_whole_nodes = true;
  bool is_listed = false;       ///< SPEC_NODES: it was given `Nodes=`, not a count.
  bool is_static = false;       ///< STATIC_ALLOC
  bool is_maintenance = false;  ///< MAINT
  bool may_overlap = false;     ///< OVERLAP
  bool ignores_jobs = false;    ///< IGNORE_JOBS
  /// What it has of the nodes of which it has only some cores. Only clients fill this in.
  std::map<NodeIndex, std::uint64_t> cpus = {};
};

struct RunningJob {
  std::uint32_t id = 0;
  std::vector<NodeIndex> nodes;  ///< Not a set: there may be a job for every core of a cluster.
  UnixTime end = 0;
  std::string reservation;
};

/// What else has a claim on the nodes.
struct NodeUse {
  std::vector<ReservationState> reservations;
  std::vector<RunningJob> jobs;
  NodeSet down;
};

/// What stands between one reservation and the nodes. Its own nodes and jobs do not.
struct Availability {
  Obstacles binding;  ///< Those that its flags do not lift.
  NodeSet free;       ///< Nothing stands in the way of these.
  NodeSet allowed;    ///< Nothing binding does.
};

Availability availability_for(const ReservationState& reservation, const NodeUse& use,
                              const NodeSet& all);

/// Whether `nodes` all match the filter or, if it has counts, can supply each of them.
bool satisfies(const NodeSet& nodes, const Filter& filter);

/// Exactly `count` nodes that satisfy the filter, or nothing. A later one of `choices` is used only
/// for what the earlier ones lack, and within each the filter's order decides.
std::optional<NodeSet> pick_nodes(const Catalog& catalog, const Filter& filter, std::size_t count,
                                  const std::vector<NodeSet>& choices);

/// Whether the controller may swap nodes that no longer match: the reservation was made by a count
/// of whole nodes, is not STATIC_ALLOC, and has not begun.
bool follows_its_filter(const ReservationState& reservation, UnixTime now);

/// `count` nodes for it: those of its own that still serve, and the rest from `partition`, where
/// those in `preferred` come first.
std::optional<NodeSet> mended_nodes(const Catalog& catalog, const Filter& filter,
                                    const ReservationState& reservation, std::size_t count,
                                    const NodeSet& partition, const NodeSet& preferred,
                                    const Availability& availability);

/// The reservation's nodes on which its own jobs run.
NodeSet nodes_in_use(const ReservationState& reservation, const std::vector<RunningJob>& jobs);

/// Names the reservation's jobs that run on nodes which it would lose, if there are any.
std::optional<std::string> jobs_left_outside(const NodeTable& table,
                                             const ReservationState& reservation,
                                             const std::vector<RunningJob>& jobs,
                                             const NodeSet& new_nodes);

/// The warning for pending jobs that cannot run on a reservation's new nodes.
std::string describe_stranded(const Names& jobs);

}  // namespace steward
