#pragma once

// The answers that the steps of admission give.

#include <variant>
#include "model/accounting.hpp"
#include "site/site.hpp"

namespace steward {

/// A partition that a job cannot have, and why.
struct Closed {
  const Partition* partition = nullptr;
  std::string_view gate;  ///< A stable id, such as `max_nodes`.
  std::string reason;
};

struct Routed {
  std::vector<const Partition*> partitions;  ///< In the order in which they are tried.
  bool is_left_alone = false;                ///< The partitions are not the policy's to choose.
  bool is_automatic = false;                 ///< The user named no partition.
  const JobClass* job_class = nullptr;
  bool is_class_named = false;
  std::optional<Minutes> time_limit;  ///< For a job that had none.
  std::optional<std::string> qos;     ///< Empty for the user's default.
  Names warnings;
  const Partition* pool = nullptr;           ///< The one that takes the job, and so sets its size.
  std::optional<DefaultMemory> memory = {};  ///< For a job that asked for none.
  /// The job is to be routed again if it has to wait: its list cannot hold the pool, or has a
  /// partition whose budget is only sure for now.
  bool falls_back = false;
};

struct Refused {
  /// Decides the error code that Slurm's clients get.
  enum class Cause { kAccess, kTime, kNodes, kFeature, kQos, kTryAgain };
  Cause cause = Cause::kAccess;
  std::string id;  ///< Stable, and one of few, so that refusals can be counted by it.
  std::string reason;
  /// With `kTryAgain`: the partitions whose groups have the user, though Slurm does not know yet.
  Names lagging = {};
  bool wants_way_out = false;  ///< It is routing's, and admission has yet to say what would help.
};

using Verdict = std::variant<Routed, Refused>;

/// The nodes that are left after one step.
struct TraceStep {
  std::string rule;
  NodeSet nodes;
};

struct Trace {
  std::vector<TraceStep> steps;
  std::vector<Closed> closed;  ///< The policy's partitions for this user that the job cannot have.

  /// Adds to the step of that name, or appends it.
  void add(std::string_view step, const NodeSet& nodes);
  /// Null if there was no such step.
  [[nodiscard]] const NodeSet* after(std::string_view step) const;
};

}  // namespace steward
