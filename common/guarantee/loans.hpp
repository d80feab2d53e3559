#pragma once

#include "guarantee/queue.hpp"

// What is held idles unless borrowers pass the queue for it: Slurm starts no job behind one that
// waits for the same nodes.

namespace steward {

/// What a borrower may take ahead of the queue.
struct Loan {
  NodeSet nodes;
  Tres budget;  ///< In the kinds that bound the job.
};

/// What is held on some nodes for the guarantees that lend to one kind of job.
class Lendable {
 public:
  /// The claim is the job's in a partition that lets it borrow. It points to the scene's parts.
  Lendable(const Scene& scene, const Holds& holds, const Claim& claim, const NodeSet& candidates);

  /// The first few that the job would fit.
  [[nodiscard]] std::vector<Loan> loans_for(const JobShape& shape) const;
  [[nodiscard]] GuaranteeIndex first_lender() const { return lenders_.front(); }

 private:
  /// Lenders whose pools overlap lend together.
  struct Area {
    NodeSet nodes;
    /// For each set of resources that is guaranteed here, the nodes with a free part.
    std::vector<std::pair<Tres, NodeSet>> shares = {};
    std::map<Lending, Tres> kept = {};  ///< By the terms on which it is lent.
    /// Borrowers count wherever they run in it, or they would take over what is not guaranteed.
    Tres unlent = {};

    NodeSet& share_of(const Tres& kinds);
  };

  Area& area_of(const NodeSet& pool);
  [[nodiscard]] Tres unlent_on(const NodeSet& nodes, const std::map<Lending, Tres>& kept) const;

  Scene scene_;
  std::vector<GuaranteeIndex> lenders_;
  NodeSet pools_;
  NodeSet whole_;  ///< The nodes that are held or lent as such.
  std::vector<Area> areas_;
};

}  // namespace steward
