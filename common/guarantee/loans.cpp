#include "guarantee/loans.hpp"

namespace steward {

namespace {

/// Each costs a search.
constexpr std::size_t kMostLoans = 4;

}  // namespace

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
    Area& area = area_of(lender.pool);
    Tres& kept = area.kept[lender.lending];
    const Holding& holding = holds.of(index);
    for (const auto* nodes : {&holding.held_nodes, &holding.lent_nodes, &holding.stray_nodes}) {
      for (const NodeIndex node : *nodes) {
        whole_.insert(node);
        kept += scene.capacity(node);
      }
    }
    const Tres kinds = least(lender.amount + Tres{{kGpu, gpus_in(lender.amount)}},
                             {{kCpu, 1}, {kGpu, 1}, {kMem, 1}});
    for (const auto& [node, part] : holding.parts) {
      kept += part.free + part.lent;
      if (!part.free.empty() && candidates.contains(node)) area.share_of(kinds).insert(node);
    }
  }
  whole_ &= candidates;
  std::erase_if(areas_, [](const Area& area) { return area.shares.empty(); });
  for (Area& area : areas_) {
    area.unlent = unlent_on(area.nodes, area.kept);
    // What one lender's borrowers have beyond its guarantee, they have not borrowed from the next.
    for (const auto& some : area.kept) {
      if (area.kept.size() > 1) area.unlent = most(area.unlent, unlent_on(area.nodes, {some}));
    }
    area.nodes &= candidates;
  }
}

NodeSet& Lendable::Area::share_of(const Tres& kinds) {
  const auto known = std::ranges::find(shares, kinds, &std::pair<Tres, NodeSet>::first);
  return (known == shares.end() ? shares.emplace_back(kinds, NodeSet()) : *known).second;
}

Lendable::Area& Lendable::area_of(const NodeSet& pool) {
  Area joined{pool};
  if (pools_.intersects(pool)) {
    const auto near = std::stable_partition(areas_.begin(), areas_.end(), [&](const Area& area) {
      return !area.nodes.intersects(pool);
    });
    for (const Area& area : std::span(near, areas_.end())) {
      joined.nodes |= area.nodes;
      for (const auto& [terms, amount] : area.kept) joined.kept[terms] += amount;
      for (const auto& [kinds, nodes] : area.shares) joined.share_of(kinds) |= nodes;
    }
    areas_.erase(near, areas_.end());
  }
  pools_ |= pool;
  return areas_.emplace_back(std::move(joined));
}

Tres Lendable::unlent_on(const NodeSet& nodes, const std::map<Lending, Tres>& kept) const {
  const auto is_lender = [&](GuaranteeIndex index) { return has(lenders_, index); };
  Tres unlent;
  for (const auto& some : kept) unlent += some.second;
  (nodes & scene_.usage->busy() & scene_.health->usable).for_each([&](NodeIndex node) {
    for (const NodeTenants::Tenant& tenant : scene_.usage->at(node).tenants) {
      const Claim& claim = tenant.job->claim;
      if (std::ranges::any_of(kept, [&](const auto& some) { return some.first.admits(claim); }) &&
          !tenant.job->reserved.contains(node) && std::ranges::none_of(claim.guarantees, is_lender))
        unlent -= tenant.amount;
    }
  });
  return unlent;
}

std::vector<Loan> Lendable::loans_for(const JobShape& shape) const {
  const auto has_room = [&](const NodeSet& nodes) {
    return is_enough(shape, nodes,
                     [&](NodeIndex node) { return scene_.room_on(node, shape.is_exclusive); });
  };
  std::vector<Loan> loans;
  for (const Area& area : areas_) {
    for (const auto& [kinds, nodes] : area.shares) {
      Tres needed = shape.total.in_kinds_of(kinds);
      if (needed.empty()) needed[kCpu] = shape.total[kCpu];
      if (!area.unlent.covers(needed) || loans.size() == kMostLoans) continue;
      // What is held may lie in pieces that are too small for the job.
      const NodeSet held = nodes | (whole_ & area.nodes);
      if (const NodeSet& open = has_room(held) ? held : area.nodes; has_room(open))
        loans.push_back({open, area.unlent.in_kinds_of(needed)});
    }
  }
  // Whole nodes need no budget, since borrowed ones count for their lender before idle ones.
  if (has_room(whole_)) loans.push_back({whole_, {{kNode, whole_.size()}}});
  return loans;
}

}  // namespace steward
