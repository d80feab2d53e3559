#pragma once

#include <variant>

#include "model/job.hpp"
#include "site/site.hpp"

namespace steward {

struct Routed {
  std::vector<const Partition*> partitions;  ///< In the order in which they are tried.
  bool is_left_alone = false;                ///< The partitions are not the policy's to choose.
  bool is_automatic = false;                 ///< The user named no partition.
  const JobClass* job_class = nullptr;
  std::optional<Minutes> time_limit;  ///< For a job that had none.
  std::optional<std::string> qos;     ///< Empty for the user's default.
};

struct Refused {
  enum class Cause { kAccess, kTime, kNodes, kFeature, kQos, kTryAgain };
  Cause cause = Cause::kAccess;
  std::string reason;
  /// With `kTryAgain`: the partitions whose groups have the user, though Slurm does not know yet.
  Names lagging = {};
};

using Verdict = std::variant<Routed, Refused>;

/// The nodes that are left after each rule.
struct TraceStep {
  std::string rule;
  NodeSet nodes;
};
using Trace = std::vector<TraceStep>;

}  // namespace steward
