#pragma once

// TRESBillingWeights: what a partition charges for each resource.

#include "model/cluster.hpp"

namespace steward {

struct Weight {
  std::string name;     ///< In lower case, such as `mem` or `gres/gpu:a100`.
  double price = 0;     ///< Of one unit, which for memory is a MiB.
  std::string written;  ///< Such as `Mem=0.25G`.
};
using Weights = std::vector<Weight>;

/// A partition without weights charges 1 for each CPU.
Weights weights_of(const Partition& partition);
/// Null if the resource has no weight, and so is free.
const Weight* weight_for(const Weights& weights, std::string_view name);
double price_of(const Weights& weights, std::string_view name);
/// Whether any of the partition's nodes has that resource. Only a GRES can be missing.
bool has_resource(const Partition& partition, std::string_view name);

/// The billing TRES of a job that has this amount.
std::uint64_t billing_of(const Tres& amount, const Weights& weights,
                         const ClusterSettings& settings);

}  // namespace steward
