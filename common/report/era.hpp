#pragma once

// A stretch of the past under one policy, between two of its dates: whose nodes were whose then.

#include "report/attribution.hpp"
#include "report/past_nodes.hpp"
#include "report/policy_history.hpp"

namespace steward {

/// A policy, from when it counts until the next one does.
struct Chapter {
  UnixTime since = kAlways;
  /// Without it, the partitions and the sizes of nodes are today's.
  std::optional<HistoryRecord> record;
  /// It is called once, when the chapter is reached.
  std::function<std::pair<std::shared_ptr<const Policy>, Roster>()> load;
};

/// Binds the policy, with all its guarantees, to the cluster as the chapter has it.
std::shared_ptr<const Site> bind_past(const Chapter& chapter, const Policy& policy, Roster roster,
                                      const Cluster& today, const PastNodes& nodes, UnixTime time);

/// The first of the policy's dates after `time`.
UnixTime next_date(const Policy& policy, UnixTime time);

/// A node's resources, in the form in which a job's are divided among nodes.
struct NodeSize {
  explicit NodeSize(Tres size);

  Tres all;
  std::vector<std::pair<std::string, double>> gpu_types;  ///< Such as `gpu:a100`.
};

class Era {
 public:
  /// Where a node without an owner lies, if in no pool.
  static constexpr std::string_view kNoPool = "(other)";

  Era(TimeSpan span, std::shared_ptr<const Site> site, const Chapter& chapter,
      const PastNodes& nodes, const Records& records, UserSource users);

  const TimeSpan span;
  const std::shared_ptr<const Site> site;
  Attribution attribution;

  [[nodiscard]] const NodeSize& size_of(NodeIndex node) const {
    return sizes_[size_by_node_[node]];
  }
  /// For a node without an owner: the first pool that has it.
  [[nodiscard]] std::string_view pool_of(NodeIndex node) const;

 private:
  std::vector<NodeSize> sizes_;
  std::vector<std::uint32_t> size_by_node_;
};

}  // namespace steward
