#include "site/tiers.hpp"

namespace steward {
namespace {

using Role = ManagedPartition::Role;
constexpr unsigned kHighestTier = 65'533;

class Tiers {
 public:
  explicit Tiers(Site& site)
      : site_(site),
        default_tier_(site.site_default == nullptr ? 1 : site.site_default->tier),
        lowest_adopted_below_(site.owners.size(), kHighestTier) {
    for (const Partition& partition : site.cluster->partitions()) {
      if (!site.is_sites_own(partition)) continue;
      const ManagedPartition* managed = site.managed_named(partition.name);
      if (managed != nullptr && managed->job_class != nullptr) {
        floor_ = std::max(floor_, partition.tier + 1);
      } else if (partition.preempt_mode != PreemptMode::kOff) {
        preemptible_.push_back(&partition);
      }
      if (managed == nullptr || !managed->is_owners()) continue;
      for (std::optional up = managed->owner; up; up = site.policy->owners[*up].parent)
        lowest_adopted_below_[*up] = std::min(lowest_adopted_below_[*up], partition.tier);
    }
  }

  void place() {
    const unsigned guests = guest_tier();
    base_ = std::max(guests, default_tier_);
    for (const Partition* pool : site_.pools) base_ = std::max(base_, pool->tier);
    for (ManagedPartition& managed : site_.managed) {
      if (managed.is_adopted) {
        managed.wanted.tier = managed.actual == nullptr ? 1 : managed.actual->tier;
      } else if (managed.role == Role::kShared) {
        managed.wanted.tier = guests;
      } else if (managed.role == Role::kPreemptible) {
        managed.wanted.tier = 0;
      } else if (managed.role != Role::kSpan && managed.role != Role::kSpare) {
        managed.wanted.tier = owner_tier(managed);
      }
    }
    for (ManagedPartition& managed : site_.managed) {
      if (managed.role == Role::kSpan) managed.wanted.tier = span_tier(managed);
    }
  }

 private:
  /// One less than `tier` if that is still above `least`, and else the same.
  static unsigned just_below(unsigned tier, unsigned least) {
    return tier > least + 1 ? tier - 1 : tier;
  }

  /// Guests preempt what a job of the default partition could preempt on the same nodes, and a
  /// class with `preempt`. They come after every owner, and not before a pool.
  [[nodiscard]] unsigned guest_tier() const {
    if (site_.shared == nullptr) return floor_;
    const NodeSet& nodes = site_.guests.front()->wanted.nodes;
    unsigned least = floor_;
    unsigned most = kHighestTier;
    for (const Partition* pool : site_.pools) {
      if (site_.managed_named(pool->name) == nullptr) most = std::min(most, pool->tier);
    }
    for (const Partition* victim : preemptible_) {
      if (!victim->nodes.intersects(nodes)) continue;
      if (site_.site_default != nullptr && victim->tier < default_tier_ &&
          site_.site_default->nodes.includes(victim->nodes & nodes)) {
        least = std::max(least, victim->tier + 1);
      } else {
        most = std::min(most, victim->tier);
      }
    }
    // Tier 0 is left to a class with `preempt`, if there is one.
    const unsigned lowest = site_.policy->preempt_classes.empty() ? 0 : floor_;
    for (const unsigned adopted : lowest_adopted_below_)
      most = std::min(most, adopted > lowest ? adopted - 1 : adopted);
    return std::min(least, most);
  }

  /// An owner's jobs keep the power to preempt that they had in the default partition, and gain
  /// none.
  [[nodiscard]] unsigned harmless(unsigned tier, const ManagedPartition& managed) const {
    for (const Partition* victim : preemptible_) {
      const bool was_victim =
          victim->tier < default_tier_ && site_.managed_named(victim->name) == nullptr;
      if (!was_victim && victim->nodes.intersects(managed.wanted.nodes))
        tier = std::min(tier, victim->tier);
    }
    return std::min(tier, kHighestTier);
  }

  [[nodiscard]] unsigned owner_tier(const ManagedPartition& managed) const {
    const unsigned natural = base_ + 2 + site_.owners[managed.owner].depth;
    return harmless(std::min(natural, just_below(lowest_adopted_below_[managed.owner], base_)),
                    managed);
  }

  [[nodiscard]] unsigned span_tier(const ManagedPartition& managed) const {
    unsigned tier = base_ + 1;
    const auto stay_below = [&](const MemberPartitions& partitions) {
      for (const auto& index : partitions) {
        if (index) tier = std::min(tier, just_below(site_.managed[*index].wanted.tier, base_));
      }
    };
    stay_below(site_.owners[managed.owner].own);
    std::ranges::for_each(site_.owners[managed.owner].above, stay_below);
    return harmless(tier, managed);
  }

  Site& site_;
  unsigned default_tier_;
  unsigned floor_ = 1;  ///< The lowest tier above every class with `preempt`.
  unsigned base_ = 1;   ///< The highest tier that is no owner's.
  std::vector<unsigned>
      lowest_adopted_below_;                   ///< For each owner, of its own and its descendants'.
  std::vector<const Partition*> preemptible_;  ///< The site's own, but for adopted classes.
};

}  // namespace

void place_tiers(Site& site) { Tiers(site).place(); }

bool can_be_preempted(const Cluster& cluster, const Partition& partition) {
  return partition.preempt_mode != PreemptMode::kOff &&
         std::ranges::any_of(cluster.partitions(),
                             [&](const Partition& other) { return can_preempt(other, partition); });
}

bool can_preempt(const Partition& higher, const Partition& lower) {
  return lower.preempt_mode != PreemptMode::kOff && higher.tier > lower.tier &&
         higher.nodes.intersects(lower.nodes);
}

}  // namespace steward
