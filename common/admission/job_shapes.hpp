#pragma once

#include <map>
#include <set>

#include "guarantee/queue.hpp"
#include "model/resources.hpp"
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

/// Without the nodes that suit it, and with its claim as it is.
JobShape least_shape(const JobNeeds& job, const std::vector<const Partition*>& partitions,
                     bool counts_memory);

/// Finding the nodes that suit a job takes a pass over all nodes, so jobs that are alike share the
/// answer. Shapes point into this, and it points to the site.
class JobShapes {
 public:
  explicit JobShapes(const Site& site) : site_(&site) {}

  JobShape of(const JobNeeds& job);
  /// Keeps the memory bounded. No shape may be in use.
  void trim();

 private:
  const NodeSet& suitable(const JobNeeds& job, const std::vector<const Partition*>& partitions,
                          const Tres& per_node);
  /// The least value that any node has of at least `wanted`, or else `wanted`.
  double round_up(Builtin attribute, std::uint64_t wanted);

  const Site* site_;
  std::map<Builtin, std::set<double>> values_;
  ByName<NodeSet> suitable_;
};

}  // namespace steward
