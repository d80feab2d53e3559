#pragma once

// Which nodes the cluster had at each time of a period, and when they were out of service.

#include "model/node_table.hpp"
#include "report/time_span.hpp"

namespace steward {

/// The controller tells slurmdbd of all its nodes whenever they change.
struct Registration {
  UnixTime since = 0;
  std::string nodes;
  Tres total;
};

struct NodeOutage {
  /// A FUTURE node is only named in slurm.conf.
  enum class Kind { kDown, kDrained, kMaintenance, kFuture };
  Kind kind = Kind::kDown;
  std::string nodes;
  TimeSpan span;
  Tres size = {};  ///< Of the node, if there is one and slurmdbd has it.
};

struct NodeEvents {
  bool are_known = true;
  /// In the order of time. The first may be later than the period's start.
  std::vector<Registration> registrations;
  std::vector<NodeOutage> outages;
};

class PastNodes {
 public:
  /// `recorded` has the sizes, by hostlist, that the policy's history knows for the period.
  PastNodes(const NodeTable& today, const NodeEvents& events,
            const std::vector<std::pair<std::string, Tres>>& recorded);

  /// Today's nodes under their indexes, and then those that are gone.
  [[nodiscard]] const std::shared_ptr<const NodeTable>& table() const { return table_; }
  /// Those of the hostlist that the table has.
  [[nodiscard]] NodeSet named(std::string_view hostlist) const;
  /// Before the first registration, the nodes count as that has them.
  [[nodiscard]] const NodeSet& present_at(UnixTime time) const;
  [[nodiscard]] UnixTime next_change(UnixTime time) const;
  /// The time of the first registration, if there is any.
  [[nodiscard]] UnixTime known_since() const { return known_since_; }
  /// In order, and apart from each other.
  [[nodiscard]] const std::vector<TimeSpan>& downtime_of(NodeIndex node) const {
    return downtime_[node];
  }
  /// The nodes that are gone, and whose size is only their share of the cluster's total.
  [[nodiscard]] const NodeSet& estimated() const { return estimated_; }

 private:
  void add_estimates(NodeTable& table, const Registration& registration);
  void find_presence(const NodeEvents& events);
  void find_downtime(const NodeEvents& events);

  std::shared_ptr<const NodeTable> table_;
  std::map<UnixTime, NodeSet> presence_;
  UnixTime known_since_ = kAlways;
  std::vector<std::vector<TimeSpan>> downtime_;
  NodeSet estimated_;
};

}  // namespace steward
