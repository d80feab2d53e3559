#pragma once

#include <map>

#include "guarantee/ledger.hpp"
#include "model/health.hpp"

// Where each guarantee is kept at one moment. Nothing here is remembered from one moment to the
// next: the holds are laid out anew from the jobs and the nodes, which is how they move.

namespace steward {

/// What the holds depend on. It only points to its parts.
struct Scene {
  const NodeUsage* usage;
  const Health* health;
  /// By guarantee: a job that fits it is pending, so it lends nothing more. It may be short.
  const std::vector<bool>* waiting;

  [[nodiscard]] const Guarantees& guarantees() const { return usage->guarantees(); }
  [[nodiscard]] Scene with(const NodeUsage& other) const { return {&other, health, waiting}; }
  [[nodiscard]] bool waits(GuaranteeIndex i) const { return i < waiting->size() && (*waiting)[i]; }
  [[nodiscard]] NodeSet idle() const { return health->usable - usage->busy(); }
  /// What jobs can have of a node.
  [[nodiscard]] Tres capacity(NodeIndex node) const { return guarantees().capacity(node); }
  [[nodiscard]] Tres free(NodeIndex node) const { return usage->at(node).free(capacity(node)); }
};

/// The part of one node that stands for a share.
struct Part {
  Tres free;
  Tres lent;
};
using Parts = std::map<NodeIndex, Part>;

/// What stands for one guarantee. The amounts are only in the kinds that it guarantees.
struct Holding {
  Tres in_use;  ///< By the holder in the pool, also beyond the guarantee.
  Tres unmet;
  Tres held;  ///< Free, and kept so.
  Tres lent;  ///< In use by borrowers.

  // For whole nodes:
  std::vector<NodeIndex> used_nodes;
  std::vector<NodeIndex> held_nodes;
  std::vector<NodeIndex> lent_nodes;
  /// Idle nodes that are kept, but in a block where the holder could not use them with the others.
  std::vector<NodeIndex> stray_nodes;
  // For a share:
  Parts parts;
  /// Busy nodes that take no more work, because too little is free.
  std::vector<NodeIndex> awaited_nodes;

  [[nodiscard]] Tres missing() const { return unmet - held - lent; }
};

/// How far a layout falls short of the guarantees. A job must not make any of these worse.
struct Shortfall {
  Tres missing;
  Tres delayed;  ///< Lent, though the holder waits for it.
  UnixTime delayed_until = 0;
  std::size_t scattered = 0;  ///< The nodes that shares are spread over without need.

  [[nodiscard]] bool is_within(const Shortfall& other) const {
    return other.missing.covers(missing) && other.delayed.covers(delayed) &&
           delayed_until <= other.delayed_until && scattered <= other.scattered;
  }
};

/// What one job must keep off.
struct Barrier {
  NodeSet nodes;
  NodeSet firm;  ///< Those of `nodes` whose holds cannot move now: they are in use or awaited.
  Parts parts;   ///< The job may have the rest of these nodes.

  /// `nodes`, and those of `parts`.
  [[nodiscard]] NodeSet touched() const;
  /// What the job may have of a node, if it preempts nobody.
  [[nodiscard]] Tres open_on(const Scene& scene, NodeIndex node) const;
  [[nodiscard]] bool is_crossed_by(const Scene& scene, const Allocation& job) const;
};

struct HoldOptions {
  std::vector<GuaranteeIndex> skipped = {};  ///< Nothing is held for these.
  NodeSet avoided = {};                      ///< Held only where no other node will do.
  NodeSet excluded = {};                     ///< Never held.
};

/// It costs about as much as there are guarantees plus nodes, for each distinct pool.
class Holds {
 public:
  explicit Holds(const Scene& scene, const HoldOptions& options = {});

  [[nodiscard]] const Holding& of(GuaranteeIndex i) const { return holdings_[i]; }
  [[nodiscard]] const Shortfall& shortfall() const { return shortfall_; }
  /// The holds of the guarantees that are not the job's own and do not lend to it.
  [[nodiscard]] Barrier barrier(const Scene& scene, const Claim& claim) const;

 private:
  std::vector<Holding> holdings_;
  Shortfall shortfall_;
};

}  // namespace steward
