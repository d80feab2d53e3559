#include "guarantee/share_use.hpp"

namespace steward {

std::map<NodeIndex, Tres> shares_in_use(const Scene& scene, const Claim& claim) {
  const Guarantees& guarantees = scene.guarantees();
  if (!guarantees.has_shares()) return {};
  struct Use {
    UnixTime end;
    NodeIndex node;
    GuaranteeIndex index;
    Tres amount;
  };
  std::vector<Use> uses;
  (scene.usage->busy() - scene.health->reserved).for_each([&](NodeIndex node) {
    const NodeTenants& tenants = scene.usage->at(node);
    for (const auto& [index, amount] : tenants.counted) {
      if (guarantees[index].is_share() && !claim.counts_for(index) &&
          !guarantees[index].lending.admits(claim)) {
        uses.push_back({tenants.end, node, index, amount});
      }
    }
  });
  std::sort(uses.begin(), uses.end(), [](const Use& a, const Use& b) {
    return std::tie(a.end, a.node, a.index) > std::tie(b.end, b.node, b.index);
  });
  std::vector<Tres> counted(guarantees.size());
  std::map<NodeIndex, Tres> by_node;
  for (const Use& use : uses) {
    const Guarantee& share = guarantees[use.index];
    const Tres within = least(use.amount, share.amount - counted[use.index]);
    if (within.empty()) continue;
    counted[use.index] += within;
    by_node[use.node] += most(within, unit_of(kGpu, scene.capacity(use.node), 0) * within[kGpu]);
  }
  return by_node;
}

}  // namespace steward
