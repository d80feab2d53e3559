#include "guarantee/reasons.hpp"

#include <set>

namespace steward {
namespace {

/// What is held for the job's own guarantees.
struct Own {
  NodeSet nodes;
  Parts parts;
};

Own own_of(const Holds& holds, const Claim& claim) {
  Own own;
  for (const GuaranteeIndex index : claim.guarantees) {
    const Holding& holding = holds.of(index);
    for (const auto* nodes : {&holding.used_nodes, &holding.held_nodes, &holding.lent_nodes,
                              &holding.stray_nodes, &holding.awaited_nodes}) {
      for (const NodeIndex node : *nodes) own.nodes.insert(node);
    }
    for (const auto& [node, part] : holding.parts) own.nodes.insert(node);
    own.parts.insert(holding.parts.begin(), holding.parts.end());
  }
  return own;
}

}  // namespace

std::vector<bool> held_shapes(const std::vector<JobShape>& shapes, const Scene& scene,
                              const Holds& holds) {
  if (shapes.empty()) return {};
  const NodeSet idle = scene.idle();
  const NodeSet open =
      scene.health->usable.where([&](NodeIndex node) { return scene.free(node)[kCpu] > 0; });
  // Strangers who may borrow alike meet the same barrier. A holder's job has its own holds too.
  std::set<Minutes> limits{kUnlimited};
  for (GuaranteeIndex i = 0; i < scene.guarantees().size(); ++i)
    limits.insert(scene.guarantees()[i].lending.up_to);
  std::map<Claim, std::pair<Barrier, NodeSet>> barriers;
  const auto is_held = [&](const JobShape& shape) {
    const NodeSet nodes = (shape.is_exclusive ? idle : open) & *shape.suitable;
    if (nodes.size() < shape.total[kNode] ||
        !is_enough(shape, nodes, [&](NodeIndex node) { return scene.free(node); })) {
      return false;
    }
    const auto [entry, is_new] =
        barriers.try_emplace({{}, *limits.lower_bound(shape.claim.length), shape.claim.kinds});
    Barrier& barrier = entry->second.first;
    NodeSet& touched = entry->second.second;
    if (is_new) barrier = holds.barrier(scene, entry->first);
    if (is_new) touched = barrier.touched();
    const Own own = own_of(holds, shape.claim);
    const NodeSet barred = (shape.is_exclusive ? touched : barrier.nodes) - own.nodes;
    return !is_enough(shape, nodes - barred, [&](NodeIndex node) {
      const Part* part = lookup(own.parts, node);
      if (part != nullptr)
        return least(barrier.open_on(scene, node) + part->free, scene.free(node));
      return own.nodes.contains(node) ? scene.free(node) : barrier.open_on(scene, node);
    });
  };
  std::vector<bool> held(shapes.size());
  std::transform(shapes.begin(), shapes.end(), held.begin(), is_held);
  return held;
}

}  // namespace steward
