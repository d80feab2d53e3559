#pragma once

#include "guarantee/ledger.hpp"
#include "model/health.hpp"
#include "model/matching.hpp"

namespace steward {

/// The nodes that stand for one guarantee at the moment.
struct Holding {
  NodeSet used;     ///< The holder is there alone.
  NodeSet held;     ///< Idle, and kept so.
  NodeSet lent;     ///< Busy with jobs that are short enough to borrow.
  NodeSet awaited;  ///< Busy, and taking no more work, because idle nodes are too few.
  std::size_t unmet = 0;
  std::size_t room = 0;  ///< How many idle nodes the holder may take, whatever others lack.
  bool lends = false;
};

/// The rule: a job starts only if it fits within its holder's own guarantee, or leaves enough
/// usable idle nodes for everyone else's unmet guarantee.
///
/// Holds references to the guarantees, and is valid until the ledger or the nodes change.
class Holdings {
 public:
  /// `waiting` tells for each holder whether a job that fits its guarantee is pending.
  Holdings(const std::vector<Guarantee>& guarantees, const Ledger& ledger, const Health& health,
           const std::vector<bool>& waiting);

  [[nodiscard]] const Holding& of(Holder holder) const { return holdings_[holder]; }
  [[nodiscard]] const NodeSet& idle() const { return idle_; }
  /// All the nodes of one guarantee; none for `kNoHolder`.
  [[nodiscard]] NodeSet home(Holder holder) const;
  /// Nodes to keep a job off. While no holder is short, any pick among the rest obeys the rule.
  [[nodiscard]] NodeSet barred(const Claim& claim) const;
  /// Whether some of the barred idle nodes might be allowed after all, others being held instead.
  [[nodiscard]] bool can_swap(const Claim& claim) const;
  [[nodiscard]] bool is_within_guarantee(const Claim& claim, const NodeSet& nodes) const;
  [[nodiscard]] bool permits(const Claim& claim, const NodeSet& nodes) const;
  /// Moves the holds away from `wanted` as far as possible, and gives the nodes barred then.
  [[nodiscard]] NodeSet barred_around(const Claim& claim, const NodeSet& wanted) const;

 private:
  [[nodiscard]] bool yields_to(Holder holder, const Claim& claim) const;
  [[nodiscard]] Matching others(const Claim& claim) const;
  void hold_idle_nodes(const std::vector<Holder>& order, const NodeSet& hindered);
  void await_busy_nodes(const std::vector<Holder>& order, const Ledger& ledger,
                        const NodeSet& usable);
  void decide_who_lends(const std::vector<bool>& waiting);

  const std::vector<Guarantee>* guarantees_;
  std::vector<Holding> holdings_;
  std::vector<Holder> lenders_;
  NodeSet idle_;
  NodeSet homes_;
};

}  // namespace steward
