#pragma once

#include "guarantee/queue.hpp"
#include "model/footprint.hpp"
#include "site/site.hpp"

// Turns what a job asks for into its shape, for the controller and the CLI alike.

namespace steward {

/// A job in the words of its record.
struct JobNeeds {
  Claim claim;  ///< Not yet narrowed.
  ResourceRequest resources;
  std::string_view partitions;  ///< Separated by commas.
  std::string_view features = {};
  std::string_view excluded = {};  ///< A hostlist.
  NodeSet required = {};
};

/// Only its size: what the job asks for, on the fewest nodes that hold it.
JobShape least_shape(const Footprint& footprint, const Guarantees& guarantees);

/// Finding the nodes that suit a job takes a pass over all nodes, so jobs that are alike share the
/// answer. Shapes point into this, and it points to the site.
class JobShapes {
 public:
  explicit JobShapes(const Site& site) : site_(&site) {}

  JobShape of(const JobNeeds& job);
  /// Its owner then makes a new one, to keep the memory bounded.
  [[nodiscard]] bool is_full() const;

 private:
  const NodeSet& suitable(const JobNeeds& job, const std::vector<Footprint>& footprints);

  const Site* site_;
  ByName<NodeSet> suitable_;
};

}  // namespace steward
