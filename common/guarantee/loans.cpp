#include "guarantee/loans.hpp"

namespace steward {

Lendable::Lendable(const Scene& scene, const Holds& holds, const Claim& claim,
                   const NodeSet& candidates)
    : scene_(scene) {
  for (GuaranteeIndex index = 0; index < scene.guarantees().size(); ++index) {
    const Guarantee& lender = scene.guarantees()[index];
    if (!lender.lending.admits(claim) || claim.counts_for(index) || scene.waits(index) ||
        !lender.pool.intersects(candidates)) {
      continue;
    }
    lenders_.push_back(index);
    pools_ |= lender.pool;
    // Lenders of the same resources lend together.
    const Tres kinds = least(lender.amount, {{kCpu, 1}, {kGpu, 1}, {kMem, 1}});
    auto share = std::ranges::find(shares_, kinds, &Share::kinds);
    if (share == shares_.end()) share = shares_.insert(share, {kinds, {}});
    const Holding& holding = holds.of(index);
    for (const auto* nodes : {&holding.held_nodes, &holding.lent_nodes, &holding.stray_nodes}) {
      for (const NodeIndex node : *nodes) {
        whole_.insert(node);
        unlent_ += scene.capacity(node);
      }
    }
    for (const auto& [node, part] : holding.parts) {
      unlent_ += part.free + part.lent;
      if (!part.free.empty()) share->nodes.insert(node);
    }
  }
  whole_ &= candidates;
  for (Share& share : shares_) share.nodes &= candidates;
  std::erase_if(shares_, [](const Share& share) { return share.nodes.empty(); });
  if (!shares_.empty()) unlent_ -= borrowed_on(pools_);
  pools_ &= candidates;
}

Tres Lendable::borrowed_on(const NodeSet& nodes) const {
  std::set<Lending> terms;
  for (const GuaranteeIndex index : lenders_) terms.insert(scene_.guarantees()[index].lending);
  const auto is_lender = [&](GuaranteeIndex index) { return has(lenders_, index); };
  Tres borrowed;
  (nodes & scene_.usage->busy() & scene_.health->usable).for_each([&](NodeIndex node) {
    for (const NodeTenants::Tenant& tenant : scene_.usage->at(node).tenants) {
      const Claim& claim = tenant.job->claim;
      if (std::ranges::any_of(terms, [&](const Lending& one) { return one.admits(claim); }) &&
          !tenant.job->reserved.contains(node) && std::ranges::none_of(claim.guarantees, is_lender))
        borrowed += tenant.amount;
    }
  });
  return borrowed;
}

std::optional<Loan> Lendable::loan_for(const JobShape& shape) const {
  const auto room = [&](NodeIndex node) { return scene_.room_on(node, shape.is_exclusive); };
  for (const Share& share : shares_) {
    Tres needed = shape.total.in_kinds_of(share.kinds);
    if (needed.empty()) needed[kCpu] = shape.total[kCpu];
    if (!unlent_.covers(needed)) continue;
    // What is held may lie in pieces that are too small for the job.
    for (const NodeSet& nodes : {share.nodes | whole_, pools_}) {
      if (is_enough(shape, nodes, room)) return Loan{nodes, unlent_.in_kinds_of(needed)};
    }
  }
  // Whole nodes need no budget, since borrowed ones count for their lender before idle ones.
  if (is_enough(shape, whole_, room)) return Loan{whole_, {{kNode, whole_.size()}}};
  return std::nullopt;
}

}  // namespace steward
