#pragma once

#include "admission/verdict.hpp"
#include "lang/spec_nodes.hpp"
#include "model/matching.hpp"

namespace steward {

struct Misfit {
  std::string reason;
  bool is_stock = false;  ///< Slurm would see it too, without any of Steward's rules.
};

/// Tests whether a job could ever run in a partition.
class Fit {
 public:
  static Result<Fit> of(const Site& site, const Job& job, Minutes length);
  /// For a job that differs from this one's only in its size.
  [[nodiscard]] Fit resized(const Job& job) const;

  /// `why` is filled only if it is not null, since wording costs more than the test.
  bool test(const Partition& partition, Misfit* why = nullptr) const;
  /// The partition's nodes that the job may have, with each rule's outcome added to `trace`.
  NodeSet sift(const Partition& partition, Trace* trace) const;

 private:
  Fit(const Site& site, const Job& job, Minutes length);

  [[nodiscard]] bool is_surely_fine(const Partition& partition) const;
  [[nodiscard]] NodeSet equipped(const NodeSet& nodes, const Partition& partition) const;
  [[nodiscard]] NodeSet off_limits_in(const Partition& partition) const;
  [[nodiscard]] bool is_enough(const NodeSet& nodes, const Partition& partition) const;
  [[nodiscard]] NodeNeed need_in(const Partition& partition) const;
  [[nodiscard]] NodeSet attainable_of(const Partition& partition, const NodeSet& nodes) const;
  [[nodiscard]] Misfit explain(const Partition& partition) const;
  [[nodiscard]] std::string too_few(const Partition& partition, const NodeSet& nodes) const;

  const Site* site_;
  const Job* job_;
  Minutes length_;
  std::size_t node_count_;
  std::optional<NodeSet> featured_;
  std::vector<std::pair<NodeSet, std::size_t>> counts_;
  std::optional<SpecNodes> placement_;
};

}  // namespace steward
