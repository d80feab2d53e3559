#pragma once

// The policies that were in force, in a folder of the controller's. docs/edits.md has the format.

#include <filesystem>

#include "site/site.hpp"

namespace steward {

/// What a policy took from slurm.conf, which may say something else later.
struct RecordedCluster {
  struct SitePartition {
    std::string nodes;
    std::vector<Setting> gates;  ///< Those that are set.
    friend bool operator==(const SitePartition&, const SitePartition&) = default;
  };

  /// The adopted ones, the pools and the default one.
  std::map<std::string, SitePartition> partitions;
  Names pools;
  std::string default_partition;
  std::map<std::string, Tres> sizes;  ///< Of each node, by hostlist.
  friend bool operator==(const RecordedCluster&, const RecordedCluster&) = default;
};

/// A node's CPUs, memory and GPUs as slurm.conf has them, the last by type too.
Tres size_of_node(const NodeTable& nodes, NodeIndex node);

/// What was in force from one moment until the next record's.
struct HistoryRecord {
  UnixTime since = 0;
  std::string digest;                         ///< Empty if there was no policy.
  std::map<std::string, std::string> owners;  ///< The hostlist of each that was within its dates.
  std::map<std::string, Tres> guarantees;     ///< Those that had an amount, audited ones too.
  AdoptedAmounts adopted;
  RecordedCluster cluster;
  std::uint64_t number = 0;  ///< Of its file.

  [[nodiscard]] bool says_the_same_as(const HistoryRecord& other) const {
    return digest == other.digest && owners == other.owners && guarantees == other.guarantees &&
           adopted == other.adopted && cluster == other.cluster;
  }
};

/// At the site's time.
HistoryRecord record_of(const Site& site, const Roster& roster);
/// Such as `owner physics has p[1-6]`.
Names changed_holdings(const HistoryRecord& before, const HistoryRecord& after);

class PolicyHistory {
 public:
  /// Beyond either, the oldest records go.
  struct Bounds {
    std::size_t records;
    std::uintmax_t bytes;
  };
  static constexpr Bounds kBounds{10'000, std::uintmax_t{100} << 20};

  explicit PolicyHistory(std::filesystem::path folder, Bounds bounds = kBounds)
      : folder_(std::move(folder)), bounds_(bounds) {}

  /// Of the records, the oldest first. None if there is no folder.
  [[nodiscard]] Result<std::vector<std::uint64_t>> numbers() const;
  [[nodiscard]] Result<HistoryRecord> read(std::uint64_t number) const;
  /// The newest that can be read.
  [[nodiscard]] std::optional<HistoryRecord> last() const;
  /// The record's policy, as a bundle.
  [[nodiscard]] Result<std::string> source_of(std::uint64_t number) const;

  /// A crash leaves the record whole or absent.
  [[nodiscard]] Result<void> append(const HistoryRecord& record, const std::string& source,
                                    bool is_public) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(std::uint64_t number,
                                              std::string_view extension) const;
  [[nodiscard]] Result<std::vector<std::uint64_t>> numbers_with(std::string_view extension) const;
  void drop_oldest() const;

  std::filesystem::path folder_;
  Bounds bounds_;
};

}  // namespace steward
