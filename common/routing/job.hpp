#pragma once

#include <variant>

#include "routing/need.hpp"

namespace steward {

struct Reservation {
  std::optional<NodeSet> nodes;  ///< Nothing if its jobs may run elsewhere too.
  std::string partition;
  friend bool operator==(const Reservation&, const Reservation&) = default;
};

/// A job as routing sees it.
struct Job {
  const Identity* user = nullptr;  ///< Null if unknown.
  std::string account;
  std::optional<Minutes> time_limit;
  std::optional<Minutes> time_min;
  Names partitions;  ///< Those that the user named, and classes.
  std::string qos;
  bool may_replace_qos = false;  ///< The qos is not part of this request, but was there before.
  Ask ask;
  std::string features;
  NodeSet required;
  NodeSet excluded;
  std::optional<Reservation> reservation;
  friend bool operator==(const Job&, const Job&) = default;
};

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
