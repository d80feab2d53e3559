#pragma once

// Torque's node spec: `2:ppn=8:fast+1:slow+n7`.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lang/catalog.hpp"

namespace steward {

inline constexpr std::size_t kLongestSpec = 1000;
inline constexpr std::size_t kMostSpecParts = 64;
inline constexpr std::uint64_t kMostPerNode = 65'000;  ///< Slurm keeps such counts in 16 bits.

/// A job carries its spec as one term of its features, which Slurm saves and shows.
inline constexpr std::string_view kSpecTermPrefix = "nodespec=";

struct SpecPart {
  std::string source;  ///< As written.
  std::size_t count = 1;
  std::uint32_t ppn = 0;  ///< 0 if not given, which means one task.
  std::uint32_t gpus = 0;
  Names properties;  ///< Features, flavors, filter terms or a host.
};

using NodeSpec = std::vector<SpecPart>;

Result<NodeSpec> parse_node_spec(std::string_view spec);
std::size_t node_count(const NodeSpec& spec);
inline std::uint32_t tasks_per_node(const SpecPart& part) { return std::max(part.ppn, 1U); }

/// The spec in `nodespec=...`, if `word` is such a term.
std::optional<std::string_view> spec_in_term(std::string_view word);
/// The spec among a job's features. Allocates nothing.
std::optional<std::string_view> spec_in_features(std::string_view features);

/// Whether `word` is one of Torque's modes for a GPU, such as `shared`. Slurm has no such modes. A
/// feature, flavor or host of that name wins.
bool is_gpu_mode(const Catalog& catalog, const std::string& word);

/// The `-w` and `-C` options that ask for these properties, each after a space.
std::string property_options(const Catalog& catalog, const Names& properties);

/// For each part, the nodes that have its properties and enough CPUs and GPUs.
Result<std::vector<NodeSet>> spec_pools(const Catalog& catalog, const NodeSpec& spec);
/// The nodes that fit any part.
Result<NodeSet> nodes_of_spec(const Catalog& catalog, std::string_view spec);

/// Slurm lays out one task count and one GPU count for all nodes of a job. For a spec that mixes
/// them, the error gives the heterogeneous job that does the same.
Result<void> require_uniform(const Catalog& catalog, const NodeSpec& spec);

}  // namespace steward
