// Holds CPUs, GPUs and memory on as few nodes as it can: the nodes with the most first, and for the
// remainder the node that it fits most tightly. GPUs go first, since each takes CPUs and memory.

#include <queue>

#include "guarantee/layout.hpp"

namespace steward {
namespace {

/// Holds one kind of resource for one group.
class ShareHolder {
 public:
  ShareHolder(HoldLayout& layout, const HoldGroup& group, Resource kind)
      : layout_(layout), scene_(*layout.scene), group_(group), kind_(kind) {
    for (const GuaranteeIndex index : group.members)
      memory_per_cpu_ = std::max(memory_per_cpu_, layout.guarantees()[index].memory_per_cpu);
  }

  void run() {
    bool is_wanted = false;
    for (const GuaranteeIndex index : group_.members) {
      for (const auto& entry : layout_.holdings[index].parts) take(index, entry.first);
      is_wanted = is_wanted || lack_of(index) > 0;
    }
    if (!is_wanted) return;
    (group_.pool->open & layout_.open).for_each([&](NodeIndex node) { stock(node); });
    for (const GuaranteeIndex index : group_.members) {
      std::vector<NodeIndex> visited;
      for (Shelves& shelves : shelves_) {
        while (lack_of(index) > 0 && !shelves.empty())
          take(index, visited.emplace_back(best_for(lack_of(index), shelves)));
      }
      for (const NodeIndex node : visited) stock(node);
    }
  }

 private:
  /// Of nodes with the same yield, the greatest goes first.
  using NodeChoice = std::tuple<bool, UnixTime, NodeIndex>;
  using Shelves = std::map<std::uint64_t, std::priority_queue<NodeChoice>>;

  [[nodiscard]] std::uint64_t lack_of(GuaranteeIndex index) const {
    return layout_.holdings[index].missing()[kind_];
  }

  /// What no share keeps yet of a node.
  [[nodiscard]] Part spare_on(NodeIndex node) const {
    const NodeTenants& use = scene_.usage->at(node);
    const Tres capacity = scene_.capacity(node);
    Part spare{use.free(capacity), {}};
    if (group_.lending.is_offered())
      spare.lent = use.free_without_borrowers(capacity, group_.lending) - spare.free;
    const Part* kept = lookup(layout_.parts, node);
    return kept == nullptr ? spare : Part{spare.free - kept->free, spare.lent - kept->lent};
  }

  /// A holder's own short jobs look like borrowers, but they are its use of the share.
  [[nodiscard]] Part spare_for(GuaranteeIndex index, NodeIndex node) const {
    Part spare = spare_on(node);
    if (spare.lent.empty()) return spare;
    Tres own;
    for (const auto& [job, amount] : scene_.usage->at(node).tenants) {
      if (job->claim.counts_for(index) && group_.lending.admits(job->claim))
        own += job->takes_whole_nodes() ? scene_.capacity(node) : amount;
    }
    spare.lent -= own;
    return spare;
  }

  [[nodiscard]] Tres unit_on(NodeIndex node) const {
    return unit_of(kind_, scene_.capacity(node), memory_per_cpu_);
  }

  void stock(NodeIndex node) {
    const Part spare = spare_on(node);
    const Tres all = spare.free + spare.lent;
    if (all[kCpu] == 0 || all[kind_] == 0) return;
    const std::uint64_t yield = all.count_of(unit_on(node));
    if (yield == 0) return;
    // Borrowers count for a lender before anything free is held, until it waits.
    const UnixTime lent_until = spare.lent.empty() ? 0 : layout_.end_of(node);
    shelves_[layout_.avoided.contains(node) ? 1 : 0][yield].emplace(
        group_.waits || !scene_.health->hindered.contains(node),
        group_.waits ? -lent_until : lent_until, node);
  }

  static NodeIndex best_for(std::uint64_t lack, Shelves& shelves) {
    auto shelf = shelves.lower_bound(lack);
    if (shelf == shelves.end()) --shelf;
    const NodeIndex node = std::get<2>(shelf->second.top());
    shelf->second.pop();
    if (shelf->second.empty()) shelves.erase(shelf);
    return node;
  }

  void take(GuaranteeIndex index, NodeIndex node) {
    Holding& holding = layout_.holdings[index];
    const Part spare = spare_for(index, node);
    const Tres unit = unit_on(node);
    Tres wanted = unit * std::min(lack_of(index), (spare.free + spare.lent).count_of(unit));
    if (wanted.empty() || (!holding.parts.contains(node) && (spare.free + spare.lent)[kCpu] == 0))
      return;
    // Memory is of no use without a CPU.
    if (!holding.parts.contains(node)) wanted[kCpu] = std::max<std::uint64_t>(wanted[kCpu], 1);
    const Tres lent = group_.waits ? wanted - spare.free : least(wanted, spare.lent);
    const Tres free = wanted - lent;
    for (Part* sum : {&holding.parts[node], &layout_.parts[node]})
      *sum = {sum->free + free, sum->lent + lent};
    holding.lent += least(lent, holding.missing());
    holding.held += least(free, holding.missing());
  }

  HoldLayout& layout_;
  const Scene& scene_;
  const HoldGroup& group_;
  Resource kind_;
  Mebibytes memory_per_cpu_ = 0;
  std::array<Shelves, 2> shelves_;  ///< The second has the nodes to avoid.
};

}  // namespace

void hold_shares(HoldLayout& layout, const std::vector<HoldGroup>& groups) {
  for (const Resource kind : kShareKinds) {
    for (const HoldGroup& group : groups) ShareHolder(layout, group, kind).run();
  }
}

}  // namespace steward
