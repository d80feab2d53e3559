#include "model/footprint.hpp"

#include "model/node_share.hpp"

namespace steward {
namespace {

/// With more kinds of node than this, their corners are merged.
constexpr std::size_t kMostKinds = 16;

Size merged(Size a, const Size& b, Bound bound) {
  const auto pick = [&](std::uint64_t x, std::uint64_t y) {
    return bound == Bound::kLeast ? std::min(x, y) : std::max(x, y);
  };
  a.total = bound == Bound::kLeast ? least(a.total, b.total) : most(a.total, b.total);
  a.fullest = bound == Bound::kLeast ? least(a.fullest, b.fullest) : most(a.fullest, b.fullest);
  for (const auto count : {&Size::tasks, &Size::tasks_per_node, &Size::cpus_per_task})
    a.*count = pick(a.*count, b.*count);
  return a;
}

}  // namespace

Footprint::Footprint(Demand demand, std::span<const KindCount> kinds)
    : demand_(std::move(demand)), kinds_(kinds) {
  count_nodes();
  // Slurm holds a job to MaxNodes, unless the job has a limit of its own.
  const std::uint64_t limit = demand_.asked->max_nodes == 0 ? demand_.partition->max_nodes : 0;
  most_ = std::min({demand_.widest, suited_, limit == 0 ? UINT64_MAX : limit});
  most_ = is_possible_ ? std::max(most_, fewest_) : fewest_;
}

bool Footprint::suits(const NodeKind& kind) const { return room_on(demand_, kind).tasks != 0; }

/// Those that suit the job; if none does, all.
template <typename Visit>
void Footprint::for_each_kind(Visit visit) const {
  for (const KindCount& each : kinds_) {
    if (suited_ == 0 || kinds_.size() == 1 || suits(*each.kind)) visit(each);
  }
}

/// Each kind's measure with its count, the least first.
template <typename Measure>
std::vector<std::pair<std::uint64_t, std::uint64_t>> Footprint::ranked(Measure measure) const {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> all;
  for_each_kind([&](const KindCount& each) { all.emplace_back(measure(*each.kind), each.count); });
  std::ranges::sort(all);
  return all;
}

/// The largest nodes first. If all are too few, it counts on more of the largest.
template <typename Measure>
std::uint64_t Footprint::nodes_for(std::uint64_t wanted, Measure measure) const {
  const auto all = ranked([&](const NodeKind& kind) { return measure(room_on(demand_, kind)); });
  std::uint64_t nodes = 0;
  for (auto next = all.rbegin(); next != all.rend() && wanted != 0; ++next) {
    const std::uint64_t taken = std::min(next->second, divide_up(wanted, next->first));
    nodes += taken;
    wanted = minus(wanted, times(taken, next->first));
  }
  return wanted == 0 ? nodes : plus(suited_, divide_up(wanted, all.back().first));
}

void Footprint::count_nodes() {
  Room smallest;
  for (const auto& [kind, count] : kinds_) {
    const Room room = room_on(demand_, *kind);
    if (room.tasks == 0) continue;
    smallest = suited_ == 0 ? room
                            : Room{least(smallest.amount, room.amount),
                                   std::min(smallest.tasks, room.tasks)};
    suited_ += count;
  }
  fewest_ = demand_.fewest;
  if (suited_ == 0) return;
  if (demand_.widest == 1 && demand_.tasks <= 1 &&
      demand_.partition->min_nodes <= 1) {  // Any node that suits it holds it.
    is_possible_ = true;
    spare_ = suited_ - 1;
    return;
  }
  std::uint64_t enough = fewest_;  // However small the nodes are.
  const auto provide = [&](std::uint64_t wanted, auto measure) {
    const std::uint64_t nodes = divide_up(wanted, measure(smallest));
    enough = std::max(enough, nodes);
    if (nodes > fewest_) fewest_ = std::max(fewest_, nodes_for(wanted, measure));
  };
  provide(demand_.tasks, [](const Room& room) { return room.tasks; });
  demand_.total_on(demand_.fewest).for_each([&](Resource resource, std::uint64_t count) {
    if (resource != kNode && resource != kMem)
      provide(count, [&](const Room& room) { return room.amount[resource]; });
  });
  std::uint64_t most_nodes = std::min(suited_, demand_.widest);
  demand_.gres.for_each([&](Resource, std::uint64_t count) {
    if (count < std::max(demand_.asked->min_nodes, demand_.partition->min_nodes)) most_nodes = 0;
  });
  is_possible_ = fewest_ <= most_nodes;
  fewest_ = std::min(fewest_, demand_.widest);
  if (enough <= most_nodes) spare_ = suited_ - enough;
}

Size Footprint::on(std::uint64_t nodes, Bound bound) const {
  std::optional<Size> all;
  for_each_kind([&](const KindCount& each) {
    Size size = size_on(demand_, *each.kind, nodes, bound);
    all = all ? merged(std::move(*all), size, bound) : std::move(size);
  });
  if (!all) return size_on(demand_, NodeKind(), nodes, bound);
  if (!demand_.takes_whole_nodes || demand_.asked->keeps_cores || kinds_.size() == 1 ||
      nodes > suited_)
    return std::move(*all);
  // There are only so many of the smallest nodes, and of the largest.
  for (const Resource resource : {kCpu, kGpu}) {
    auto kinds = ranked([&](const NodeKind& kind) {
      return std::min(kind.capacity[resource],
                      size_on(demand_, kind, nodes, bound).fullest[resource]);
    });
    if (bound == Bound::kMost) std::ranges::reverse(kinds);
    std::uint64_t total = 0;
    std::uint64_t left = nodes;
    for (const auto& [amount, count] : kinds) {
      total += amount * std::min(count, left);
      left = minus(left, count);
    }
    all->total[resource] =
        bound == Bound::kLeast || is_possible_
            ? std::max(total, std::min(all->total[resource], demand_.total_on(nodes)[resource]))
            : all->total[resource];
  }
  return std::move(*all);
}

Size Footprint::bound(Bound bound) const {
  Size narrowest = on(fewest_, bound);
  return most_ == fewest_ ? narrowest : merged(std::move(narrowest), on(most_, bound), bound);
}

std::vector<Size> Footprint::corners() const {
  std::vector<Size> all;
  all.reserve(4);
  for (const std::uint64_t nodes : {fewest_, most_}) {
    for (const Bound bound : {Bound::kLeast, Bound::kMost}) {
      if (kinds_.empty() || kinds_.size() > kMostKinds) {
        add_once(all, on(nodes, bound));
        continue;
      }
      for_each_kind([&](const KindCount& each) {
        add_once(all, size_on(demand_, *each.kind, nodes, bound));
      });
    }
    if (most_ == fewest_) break;
  }
  return all;
}

}  // namespace steward
