#pragma once

// Whether a partition has the nodes for a job, if they were all idle, and what the job gets there.

#include <forward_list>

#include "lang/spec_nodes.hpp"
#include "limits/verdict.hpp"
#include "model/footprint.hpp"

namespace steward {

struct Misfit {
  std::string reason;
  bool is_stock = false;  ///< Slurm would see it too, without any of Steward's rules.
};

/// It works out the job's footprint once for each partition, so make a new one when the job
/// changes.
class Fit {
 public:
  /// Both must outlive this.
  Fit(const Site& site, const Job& job);
  Fit(const Fit&) = delete;
  Fit& operator=(const Fit&) = delete;
  ~Fit() = default;

  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] const Job& job() const { return job_; }
  /// What is wrong with Steward's terms among the job's features. They are then passed over.
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

  /// On the partition's nodes that the job may have.
  [[nodiscard]] const Footprint& footprint(const Partition& partition) const;
  /// `length` is the longest that the job can hold its nodes. `why` is filled only if it is not
  /// null, since wording costs more than the test.
  bool test(const Partition& partition, Minutes length, Misfit* why = nullptr) const;
  /// The partition's nodes that the job may have, with each rule's outcome added to `trace`.
  NodeSet sift(const Partition& partition, Trace* trace) const;

 private:
  struct Known {
    const Partition* partition;
    std::vector<KindCount> kinds;  ///< Empty if they are all the partition's.
    std::optional<Footprint> footprint;
  };

  void read_features();
  [[nodiscard]] bool may_have_any_node() const;
  [[nodiscard]] Demand demand_in(const Partition& partition) const;
  [[nodiscard]] bool is_enough(const NodeSet& nodes, const Partition& partition) const;
  [[nodiscard]] Misfit explain(const Partition& partition, Minutes length) const;
  [[nodiscard]] std::string too_few(const Partition& partition, const NodeSet& nodes) const;

  const Site& site_;
  const Job& job_;
  std::optional<std::string> problem_;
  std::optional<NodeSet> featured_;
  std::vector<std::pair<NodeSet, std::size_t>> counts_;
  std::optional<SpecNodes> placement_;
  mutable std::forward_list<Known> known_;
};

/// Of these nodes, those of a kind that suits the job.
NodeSet suitable_among(const NodeTable& table, const NodeSet& nodes, const Demand& demand);

}  // namespace steward
