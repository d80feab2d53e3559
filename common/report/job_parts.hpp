#pragma once

// slurmdbd keeps only a job's totals. This divides them among its nodes.

#include "report/era.hpp"

namespace steward {

/// What a job had of one node.
struct JobPart {
  NodeIndex node = 0;
  double cpus = 0;
  double gpus = 0;
  double memory = 0;
  std::vector<std::pair<std::string_view, double>> gpu_types;  ///< The names are the era's.

  /// Visits each resource that the report counts, with the amount.
  template <typename Visit>
  void for_each(Visit visit) const {
    if (cpus > 0) visit("cpu", cpus);
    if (gpus > 0) visit("gpu", gpus);
    for (const auto& [type, amount] : gpu_types) visit(type, amount);
  }
};

struct JobNodes {
  std::vector<NodeIndex> known;
  std::size_t lost = 0;  ///< Nothing is known of these. Each takes an even share.
};
JobNodes nodes_of(const PastJob& job, const NodeTable& table);

/// One for each known node. A GPU has its node's type, or on a node of several the job's.
std::vector<JobPart> parts_of(const PastJob& job, const JobNodes& nodes, const Era& era);

}  // namespace steward
