#include "guarantee/ceilings.hpp"

namespace steward {
namespace {

/// What one ceiling leaves a job.
struct Headroom {
  Headroom(const Ledger& ledger, const Scene& scene, const JobShape& shape, GuaranteeIndex index,
           const Ceiling& ceiling)
      : left(scene.guarantees()[index].amount - ledger.drawn_from(index).amount) {
    // A job that joins the holder's others on a node adds no node.
    if (ceiling.kinds[kNode] != 0 && !shape.is_exclusive) {
      joinable = ledger.drawn_from(index).nodes.where([&](NodeIndex node) {
        return scene.free(node).covers(most(shape.per_node, {{kCpu, 1}}));
      });
    }
    most_nodes = left[kNode] + joinable.size();
    Tres needed = shape.total.in_kinds_of(ceiling.kinds);
    needed[kNode] = minus(needed[kNode], joinable.size());
    is_enough = left.covers(needed);
  }

  Tres left;
  NodeSet joinable;
  std::uint64_t most_nodes = 0;  ///< Under a ceiling of whole nodes.
  bool is_enough = false;
};

template <typename Visit>
void for_each_ceiling(const Guarantees& guarantees, const Claim& claim, Visit visit) {
  for (const GuaranteeIndex index : claim.guarantees) {
    if (const std::optional<Ceiling>& ceiling = guarantees[index].ceiling) visit(index, *ceiling);
  }
}

/// A job that names no type of GPU can do with others than those which are used up.
void keep_to_other_types(NodeOffer& offer, const Scene& scene, const Tres& types,
                         const Tres& left) {
  offer.nodes.for_each([&](NodeIndex node) {
    const Tres has = scene.guarantees().capacity(node).in_kinds_of(types);
    if (has.empty()) return;
    Tres& most = offer.most.try_emplace(node, scene.free(node)).first->second;
    most -= most.in_kinds_of(has) - left;
  });
}

}  // namespace

std::optional<GuaranteeIndex> ceiling_in_the_way(const Ledger& ledger, const Scene& scene,
                                                 const JobShape& shape) {
  std::optional<GuaranteeIndex> found;
  for_each_ceiling(scene.guarantees(), shape.claim, [&](auto index, const Ceiling& ceiling) {
    const bool has_way_out = shape.suitable == nullptr
                                 ? !ceiling.uncapped.empty()
                                 : shape.suitable->intersects(ceiling.uncapped);
    if (!has_way_out && !Headroom(ledger, scene, shape, index, ceiling).is_enough) found = index;
  });
  return found;
}

void keep_under_ceilings(NodeOffer& offer, const Ledger& ledger, const Scene& scene,
                         const JobShape& shape) {
  const Guarantees& guarantees = scene.guarantees();
  for_each_ceiling(guarantees, shape.claim, [&](auto index, const Ceiling& ceiling) {
    const Headroom room(ledger, scene, shape, index, ceiling);
    if (!room.is_enough) {
      offer.nodes &= ceiling.uncapped;
    } else if (ceiling.kinds[kNode] != 0) {
      if (room.left[kNode] == 0) offer.nodes &= room.joinable | ceiling.uncapped;
      offer.most_nodes = std::min<std::size_t>(offer.most_nodes, room.most_nodes);
    } else if (const Tres each =
                   (shape.is_exclusive ? guarantees.pool_of(index).largest : shape.per_node)
                       .in_kinds_of(ceiling.kinds);
               !each.empty()) {
      offer.most_nodes = std::min<std::size_t>(
          offer.most_nodes, std::max(room.left.count_of(each), shape.total[kNode]));
    }
    const Tres types = gpu_types_in(ceiling.kinds);
    if (shape.total[kGpu] > 0 && !types.empty() && !shape.is_exclusive)
      keep_to_other_types(offer, scene, types, room.left);
  });
}

bool is_under_ceilings(const Forecast& forecast, const Allocation& job) {
  const Guarantees& guarantees = forecast.scene().guarantees();
  bool is_under = true;
  for_each_ceiling(guarantees, job.claim, [&](auto index, const Ceiling& ceiling) {
    Drawn drawn = forecast.ledger().drawn_from(index);
    for (const PlannedJob& claim : forecast.claims()) {
      if (claim.rank.id != job.id && claim.allocation.claim.counts_for(index))
        drawn.add(claim.allocation, guarantees, index);
    }
    // Above a ceiling that has come down, a job may still start that adds nothing to that resource.
    const Tres allowed = most(guarantees[index].amount, drawn.amount);
    drawn.add(job, guarantees, index);
    is_under = is_under && allowed.covers(drawn.amount.in_kinds_of(ceiling.kinds));
  });
  return is_under;
}

}  // namespace steward
