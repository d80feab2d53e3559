#pragma once

// A node's `Gres=` or a job's TRES string, in every release's spelling: `gpu:a100:4(S:0-1)`,
// `gres:gpu:2`, `gres/gpu:a100=2`, `gres/gpu`, `bandwidth:no_consume:4G`.

#include "base/strings.hpp"
#include "model/tres.hpp"

namespace steward {

/// The views point into the string.
struct Gres {
  std::string_view name;
  std::string_view type;
  std::uint64_t count = 1;
};

std::vector<Gres> parse_gres(std::string_view gres);
Tres gres_amounts(std::string_view gres);
/// The way back: `gpu:a100:2` and `nic:1`.
Names gres_items(const Tres& amounts);
/// Only its GPUs, as --gpus takes them: `a100:2` or `2`.
Names gpu_items(const Tres& amounts);
/// The GPUs, whatever their types.
std::uint64_t count_gpus(std::string_view gres);
/// A bit for each GPU that a job has shards or MPS of, by what it has of one node:
/// `shard:2(IDX:1)`, or from 23.11 `shard:2(0/4,2/4)`.
std::uint64_t shared_gpus_in(std::string_view gres);

}  // namespace steward
