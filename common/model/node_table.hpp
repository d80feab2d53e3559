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
#include "model/tres.hpp"

namespace steward {

/// One attribute of every node, by node index. NaN stands where a node has no value.
using Column = std::vector<double>;

struct NodeFacts {
  std::array<double, kBuiltinCount> numbers{};
  std::string_view features;  ///< Comma-separated.
  std::string_view gres = {};
  std::uint64_t cores_per_socket = 0;  ///< Zero if unknown; the next likewise.
  std::uint64_t threads_per_core = 0;
  std::uint64_t system_cores = 0;  ///< What is kept from jobs; the next likewise.
  std::uint64_t system_memory = 0;
};

/// All of a node that bears on the size of a job. Most clusters have few kinds.
struct NodeKind {
  Tres capacity;  ///< What jobs can have.
  std::uint64_t sockets = 1;
  std::uint64_t cores_per_socket = 1;
  std::uint64_t threads_per_core = 1;
  std::uint64_t cpus_per_core = 1;  ///< Its threads, unless slurm.conf counts cores as CPUs.
  std::uint64_t system_cpus = 0;
  std::uint64_t tmp_disk = 0;
};

/// It points into a table.
struct KindCount {
  const NodeKind* kind = nullptr;
  std::uint64_t count = 0;
};

/// The nodes as configured. Indexes are the controller's, so there may be gaps.
class NodeTable {
 public:
  void reserve(std::size_t count);
  void add(NodeIndex index, std::string_view name, const NodeFacts& facts);

  /// The same nodes with other weights. The copy shares the names.
  [[nodiscard]] std::shared_ptr<const NodeTable> with_weights(Column weights) const;

  /// One that shares nothing with this, so that nodes can be added to it.
  [[nodiscard]] std::shared_ptr<NodeTable> copy() const;

  [[nodiscard]] const NodeSet& all() const { return all_; }
  [[nodiscard]] std::size_t index_limit() const { return hosts_->names.size(); }
  [[nodiscard]] const std::string& name(NodeIndex index) const { return hosts_->names.at(index); }
  [[nodiscard]] std::optional<NodeIndex> find(std::string_view name) const;
  [[nodiscard]] const Column& column(Builtin attribute) const { return columns_[attribute]; }
  [[nodiscard]] const ByName<NodeSet>& features() const { return features_; }
  [[nodiscard]] const NodeKind& kind_of(NodeIndex index) const { return *hosts_->kind_of[index]; }
  /// That of the first node comes first.
  [[nodiscard]] std::vector<KindCount> kinds_of(const NodeSet& nodes) const;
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
    ByName<NodeKind> kinds;
    std::vector<const NodeKind*> kind_of;
  };

  NodeSet all_;
  std::shared_ptr<Hosts> hosts_ = std::make_shared<Hosts>();
  std::array<Column, kBuiltinCount> columns_;
  ByName<NodeSet> features_;
};

}  // namespace steward
