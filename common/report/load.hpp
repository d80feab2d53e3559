#pragma once

#include "model/health.hpp"
#include "model/tres.hpp"
#include "report/attribution.hpp"

// What runs on each owner's nodes at this moment, for `status` and its metrics.

namespace steward {

/// Of the owner's own nodes, without those of the owners below it, so that owners can be added up.
/// A node counts as `own` if any job of its members or affiliates is on it.
struct OwnerLoad {
  Tres own;
  Tres lent;
  Tres idle;
  Tres unavailable;  ///< Free, but on a node that is down, drained or reserved.
  std::size_t waiting_jobs = 0;
};

class LoadMeter {
 public:
  LoadMeter(const Site& site, const Records& records, const UserSource& users);

  /// `amounts` has one entry for each node. If it is empty, the job has them whole.
  void add_running(Uid uid, std::string_view account, const NodeSet& nodes,
                   std::span<const Tres> amounts, std::string_view qos = {});
  void add_waiting(Uid uid, std::string_view account, std::string_view qos);
  /// By owner.
  [[nodiscard]] std::vector<OwnerLoad> result(const Health& health) const;

 private:
  [[nodiscard]] Tres capacity(NodeIndex node) const;

  const Site& site_;
  Attribution attribution_;
  std::vector<Tres> own_;  ///< By node; the next likewise. `nodes` counts the jobs.
  std::vector<Tres> lent_;
  std::vector<std::size_t> waiting_;
};

}  // namespace steward
