#pragma once

#include "guarantee/holds.hpp"

// The rule: a job starts only if it fits within its holder's own guarantee, or leaves enough for
// everyone else's unmet guarantee.

namespace steward {

/// What a job may do to the holds, when it takes the room that it has preempted for.
enum class Leeway {
  kNone,
  kScatter,  ///< The shares may end up on more nodes.
  kDelay,  ///< And a waiting lender may have to do with its loans; if none waits, holds may stray.
};

/// The rule for one claim in one scene. It lays out holds only when a question needs them.
class GuaranteeRule {
 public:
  /// The scene's holds and the claim's barrier, if the caller has them. All must outlive this.
  GuaranteeRule(const Scene& scene, const Claim& claim, const Holds* holds = nullptr,
                const Barrier* barrier = nullptr)
      : scene_(scene), claim_(claim), all_(holds), barrier_(barrier) {}
  GuaranteeRule(const GuaranteeRule&) = delete;
  GuaranteeRule& operator=(const GuaranteeRule&) = delete;
  ~GuaranteeRule() = default;

  [[nodiscard]] const Scene& scene() const { return scene_; }
  const Holds& holds();
  /// The job obeys the rule anywhere behind this.
  const Barrier& barrier();
  /// Whether the job is no larger than what is left of one of its guarantees, and in its pool.
  bool fits_guarantee(const Allocation& job);
  /// The exact answer: the job may cross the barrier if the holds can move out of its way. They
  /// may be left as scattered as they are, or as is given.
  bool permits(const Allocation& job, Leeway leeway = Leeway::kNone, std::size_t scattered = 0);

 private:
  bool annexes_a_share(const Allocation& job);
  bool is_entitled(const Allocation& job);
  bool fits(GuaranteeIndex index, const Allocation& job);

  Scene scene_;
  const Claim& claim_;
  const Holds* all_;
  std::optional<Holds> own_all_;
  const Barrier* barrier_;
  std::optional<Barrier> own_barrier_;
};

struct Attainable {
  NodeSet nodes;
  Tres total;  ///< Their number; and if there are shares, what the job can have of them.
};

/// The most of `candidates` that a job could have on an empty, healthy cluster. The holds keep off
/// them where they can, and above all off `required`.
Attainable attainable(const Guarantees& guarantees, const Claim& claim, const NodeSet& candidates,
                      const NodeSet& required = {}, const Tres& per_node = {},
                      bool is_exclusive = false);

}  // namespace steward
