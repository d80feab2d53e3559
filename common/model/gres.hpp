#pragma once

#include <cstdint>
#include <string_view>

namespace steward {

/// The GPUs in a node's `Gres=` or a job's TRES string, whatever their types. It reads every
/// release's spelling: `gpu:a100:4(S:0-1)`, `gres:gpu:2`, `gres/gpu:a100=2`, `gres/gpu`.
std::uint64_t count_gpus(std::string_view gres);

}  // namespace steward
