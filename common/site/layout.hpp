#pragma once

#include "site/site.hpp"

namespace steward {

inline constexpr std::string_view kSharedPartition = "steward-any";

/// Adds the lanes through which Slurm itself enforces the site's ownership.
void lay_out_partitions(Site& site);

/// A value as slurm.conf must have it, whatever its characters.
std::string conf_value(const std::string& value);

/// The slurm.conf line.
std::string partition_line(const NodeTable& nodes, const Partition& partition);

}  // namespace steward
