#pragma once

#include "model/partition.hpp"
#include "policy/entry.hpp"

namespace steward {

inline constexpr std::size_t kMostPools = 32;

/// More slurm.conf settings for the generated partitions that a name or a glob matches.
struct PartitionOptions {
  std::string pattern;
  Place place;
  /// Keys are spelt as in slurm.conf. An empty value leaves the setting out.
  std::vector<Setting> settings;

  [[nodiscard]] bool matches(const std::string& partition) const;
};

}  // namespace steward
