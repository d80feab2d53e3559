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
  /// A node with a reserved core is of no use to a job that needs all of it.
  [[nodiscard]] bool is_whole(NodeIndex node) const {
    return !health->reserved_cpus.contains(node);
  }
  /// What jobs can have of a node: not the reserved cores that are idle.
  [[nodiscard]] Tres capacity(NodeIndex node) const;
  [[nodiscard]] Tres free(NodeIndex node) const { return usage->at(node).free(capacity(node)); }
  /// What a job could get of a node, which is nothing if it needs all and cannot have all.
  [[nodiscard]] Tres room_on(NodeIndex node, bool needs_all) const {
    return needs_all && (usage->busy().contains(node) || !is_whole(node)) ? Tres() : free(node);
  }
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
  /// Kept, but where the holder could not use it: on a further island, or without what goes with
  /// it.
  Tres stray;

  // For whole nodes:
  std::vector<NodeIndex> used_nodes;
  std::vector<NodeIndex> held_nodes;
  std::vector<NodeIndex> lent_nodes;
  std::vector<NodeIndex> stray_nodes;
  /// Nodes in use that take no more work, because too few are free.
  std::vector<NodeIndex> awaited_nodes;
  // For a share:
  Parts parts;
  std::optional<NodeSet> islands;  ///< The nodes of those that it has chosen.

  [[nodiscard]] Tres missing() const { return unmet - held - lent; }
  /// What is not even kept astray.
  [[nodiscard]] Tres lacking() const { return missing() - stray; }
  /// Whether all of the job lies on the parts of the share.
  [[nodiscard]] bool has_parts_for(const Allocation& job, const Guarantees& guarantees) const;
};

/// How far a layout falls short of the guarantees. A job must not make any of these worse.
struct Shortfall {
  Tres missing;
  Tres lacking;
  Tres delayed;  ///< Lent, though the holder waits for it.
  UnixTime delayed_until = 0;
  std::size_t occupied = 0;   ///< The whole nodes that would be lacking even without the shares.
  std::size_t scattered = 0;  ///< The nodes that shares are spread over without need.

  [[nodiscard]] bool is_within(const Shortfall& other) const {
    return other.missing.covers(missing) && other.lacking.covers(lacking) &&
           other.delayed.covers(delayed) && delayed_until <= other.delayed_until &&
           occupied <= other.occupied && scattered <= other.scattered;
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
  std::vector<GuaranteeIndex> patient = {};  ///< Their delay is no shortfall.
};

/// It costs about as much as there are guarantees plus nodes, for each distinct pool.
class Holds {
 public:
  explicit Holds(const Scene& scene, const HoldOptions& options = {});

  [[nodiscard]] const Holding& of(GuaranteeIndex i) const { return holdings_[i]; }
  [[nodiscard]] const Shortfall& shortfall() const { return shortfall_; }
  /// Those on which no share lies.
  [[nodiscard]] NodeSet awaited_nodes() const;
  /// The holds of the guarantees that are not the job's own and do not lend to it.
  [[nodiscard]] Barrier barrier(const Scene& scene, const Claim& claim) const;
  /// Only what is free and held for the guarantees that are not the job's own.
  [[nodiscard]] Barrier free_for_others(const Claim& claim) const;
  /// While a guarantee is short, no other lends what that one could use. Gives the job's lenders
  /// then.
  [[nodiscard]] std::vector<GuaranteeIndex> lenders_to_pass_over(const Scene& scene,
                                                                 const Claim& claim) const;

 private:
  [[nodiscard]] Barrier own_barrier(const Scene& scene, const Claim& claim) const;

  std::vector<Holding> holdings_;
  Shortfall shortfall_;
};

}  // namespace steward
