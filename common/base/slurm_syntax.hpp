#pragma once

// Slurm's own parsers, which common/slurm/syntax lends to the core. They trust their input:
// callers check its form and size first.

#include <cstdint>
#include <optional>
#include <string>

#include "base/strings.hpp"

namespace steward {

std::optional<Names> slurm_expand_hosts(const std::string& hostlist);
std::string slurm_compress_hosts(const Names& hosts);
std::optional<std::int64_t> slurm_time_in_minutes(const std::string& time);
/// What `G`, `GiB` or `GB` multiplies a count of GRES by.
std::optional<std::uint64_t> slurm_suffix_factor(const std::string& suffix);
/// The release whose slurm.conf is meant, such as 2411.
unsigned slurm_release();

}  // namespace steward
