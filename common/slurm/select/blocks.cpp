#include "slurm/select/blocks.hpp"

#include "slurm/controller/state.hpp"

#if STEWARD_SLURM_SINCE(24, 5)
extern "C" {
#include <src/interfaces/topology.h>
}
#endif

namespace steward {

std::vector<NodeSet> live_blocks([[maybe_unused]] const NodeSet& nodes) {
  std::vector<NodeSet> blocks;
#if STEWARD_SLURM_SINCE(24, 5)
  if (!view(slurm_conf.topology_plugin).ends_with("block")) return blocks;
  const auto release = [](bitstr_t* bitmap) { FREE_NULL_BITMAP(bitmap); };
  const std::unique_ptr<bitstr_t, decltype(release)> block(bit_alloc(node_record_count), release);
  NodeSet seen;
  nodes.for_each([&](NodeIndex node) {
    if (seen.contains(node)) return;
    fill(block.get(), {node});
#if STEWARD_SLURM_SINCE(25, 5)
    topology_g_whole_topo(block.get(), 0);
#else
    topology_g_whole_topo(block.get());
#endif
    NodeSet whole = nodes_of(block.get());
    seen |= whole;
    if (whole.size() > 1) blocks.push_back(std::move(whole));  // Or else it is in no block.
  });
#endif
  return blocks;
}

}  // namespace steward
