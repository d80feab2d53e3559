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

  /// Nothing, unless the job would fit.
  [[nodiscard]] std::optional<Loan> loan_for(const JobShape& shape) const;
  [[nodiscard]] GuaranteeIndex first_lender() const { return lenders_.front(); }

 private:
  struct Share {
    Tres kinds;
    NodeSet nodes;  ///< Those with a free part.
  };

  [[nodiscard]] Tres borrowed_on(const NodeSet& nodes) const;

  Scene scene_;
  std::vector<GuaranteeIndex> lenders_;
  NodeSet pools_;
  NodeSet whole_;  ///< The nodes that are held or lent as such.
  std::vector<Share> shares_;
  /// Borrowers count wherever they run, or they would take over what is not guaranteed.
  Tres unlent_;
};

}  // namespace steward
