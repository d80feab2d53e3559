#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/strings.hpp"
#include "model/node_attributes.hpp"
#include "model/node_set.hpp"

namespace steward {

/// One attribute of every node, by node index. NaN stands where a node has no value.
using Column = std::vector<double>;

struct NodeFacts {
  std::array<double, kBuiltinCount> numbers{};
  std::string_view features;  ///< Comma-separated.
  std::string_view gres = {};
  double cores_per_socket = 0;  ///< Zero if unknown; the next likewise.
  double threads_per_core = 0;
};

/// The nodes as configured. Indexes are the controller's, so there may be gaps.
class NodeTable {
 public:
  void reserve(std::size_t count);
  void add(NodeIndex index, std::string_view name, const NodeFacts& facts);

  /// The same nodes with other weights. The copy shares the names.
  [[nodiscard]] std::shared_ptr<const NodeTable> with_weights(Column weights) const;

  [[nodiscard]] const NodeSet& all() const { return all_; }
  [[nodiscard]] std::size_t index_limit() const { return hosts_->names.size(); }
  [[nodiscard]] const std::string& name(NodeIndex index) const { return hosts_->names.at(index); }
  [[nodiscard]] std::optional<NodeIndex> find(std::string_view name) const;
  [[nodiscard]] const Column& column(Builtin attribute) const { return columns_[attribute]; }
  [[nodiscard]] const ByName<NodeSet>& features() const { return features_; }
  /// How much of a GRES each node has, by `name` or `name:type`. The column may end early, and is
  /// null if no node has any.
  [[nodiscard]] const Column* gres(std::string_view name) const { return lookup(gres_, name); }
  [[nodiscard]] const Column& cores_per_socket() const { return cores_; }
  [[nodiscard]] const Column& threads_per_core() const { return threads_; }
  [[nodiscard]] double total(Builtin attribute, const NodeSet& nodes) const;

  [[nodiscard]] std::string hostlist(const NodeSet& nodes) const;

  struct Found {
    NodeSet nodes;
    Names unknown;

    /// Names only the first: sorting a long list with repeats takes Slurm quadratic time.
    [[nodiscard]] std::string describe_unknown() const;
  };
  [[nodiscard]] Result<Found> search(std::string_view hostlist) const;
  /// As `search`, but an unknown name is an error.
  [[nodiscard]] Result<NodeSet> resolve(std::string_view hostlist) const;

 private:
  struct Hosts {
    Names names;
    ByName<NodeIndex> indexes;
  };

  NodeSet all_;
  std::shared_ptr<Hosts> hosts_ = std::make_shared<Hosts>();
  std::array<Column, kBuiltinCount> columns_;
  ByName<NodeSet> features_;
  ByName<Column> gres_;
  Column cores_;
  Column threads_;
};

}  // namespace steward
