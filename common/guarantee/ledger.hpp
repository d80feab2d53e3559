#pragma once

#include <unordered_map>

#include "guarantee/guarantee.hpp"
#include "model/job.hpp"

namespace steward {

/// A running job's stay on its nodes.
struct Allocation {
  Claim claim;
  UnixTime end = 0;
  std::vector<NodeIndex> nodes;
};

/// Who is on which node. Each change costs as much as the job has nodes.
class Ledger {
 public:
  /// Replaces an earlier entry of the same job.
  void add(JobId job, Allocation tenancy);
  void remove(JobId job);

  [[nodiscard]] const std::unordered_map<JobId, Allocation>& jobs() const { return jobs_; }
  [[nodiscard]] const NodeSet& busy() const { return busy_; }
  /// The nodes on which every job is the holder's.
  [[nodiscard]] const NodeSet& alone(Holder holder) const;
  /// When the last job on a busy node ends, and the longest time limit there.
  [[nodiscard]] UnixTime end(NodeIndex node) const { return nodes_[node].end; }
  [[nodiscard]] Minutes longest(NodeIndex node) const { return nodes_[node].longest; }

 private:
  struct Node {
    std::vector<const Allocation*> tenants;
    Holder sole = kNoHolder;
    UnixTime end = 0;
    Minutes longest{};
  };

  void recount(NodeIndex index);

  std::unordered_map<JobId, Allocation> jobs_;
  std::vector<Node> nodes_;
  std::vector<NodeSet> alone_;
  NodeSet busy_;
  NodeSet none_;
};

}  // namespace steward
