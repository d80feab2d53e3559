#include "guarantee/reasons.hpp"

namespace steward {
namespace {

/// Of the jobs that suit the same nodes, only so many can be told that they are held.
constexpr std::size_t kMostHeldJobs = 200;

/// What would be left for each job, if those before it started as they would without guarantees.
class StockQueue {
 public:
  explicit StockQueue(const Scene& scene) : scene_(scene) {
    open_ = scene.health->usable.where([&](NodeIndex node) { return scene.free(node)[kCpu] > 0; });
  }

  [[nodiscard]] const NodeSet& open() const { return open_; }

  /// A job that has to wait keeps the later ones off its nodes, as in Slurm's main scheduler.
  bool starts(const JobShape& shape) {
    const NodeSet nodes = open_ & *shape.suitable;
    const auto room = [&](NodeIndex node) {
      const Tres* taken = lookup(taken_, node);
      if (taken == nullptr) return scene_.room_on(node, shape.is_exclusive);
      return shape.is_exclusive ? Tres() : scene_.free(node) - *taken;
    };
    if (nodes.size() < shape.total[kNode] || !is_enough(shape, nodes, room)) {
      open_ -= shape.required.empty() ? nodes : shape.required;
      return false;
    }
    Tres left = shape.total;
    const auto take = [&](NodeIndex node) {
      const Tres free = room(node);
      if (free[kCpu] == 0 || !free.covers(shape.per_node)) return false;
      const Tres for_others = shape.per_node * minus(left[kNode], 1);
      const Tres amount = most(shape.per_node, least(free, left - for_others));
      taken_[node] += shape.is_exclusive ? free : amount;
      left -= amount + Tres{{kNode, 1}};
      if (shape.is_exclusive || amount[kCpu] >= free[kCpu]) open_.erase(node);
      return left.empty();
    };
    if (!shape.required.any_of(take)) std::ignore = (nodes - shape.required).any_of(take);
    return true;
  }

 private:
  const Scene& scene_;
  NodeSet open_;
  std::map<NodeIndex, Tres> taken_;
};

}  // namespace

StockStarts stock_starts(const Snapshot& snapshot, const Scene& scene, const Holds& holds) {
  if (snapshot.queue.empty()) return {};
  StockQueue stock(scene);
  const NodeSet open = stock.open();
  if (open.empty()) return {};
  std::map<Claim, Barrier> barriers;
  const auto is_barred = [&](const JobShape& shape) {
    const auto [entry, is_new] = barriers.try_emplace(scene.guarantees().kind_of(shape.claim));
    if (is_new) entry->second = holds.barrier(scene, entry->first);
    const Barrier& barrier = entry->second;
    return !is_enough(shape, (open & *shape.suitable) - barrier.nodes, [&](NodeIndex node) {
      if (!shape.is_exclusive) return barrier.open_on(scene, node);
      return barrier.parts.contains(node) ? Tres() : scene.room_on(node, true);
    });
  };
  StockStarts starts;
  for (const PendingJob* job : heads_of(snapshot, kMostHeldJobs, [](auto&) { return true; })) {
    if (stock.open().empty()) break;
    const JobShape& shape = snapshot.shapes[job->shape];
    if (!stock.starts(shape)) continue;
    std::size_t tasks = 1;
    while (tasks < job->tasks && stock.starts(shape)) ++tasks;
    if (is_barred(shape)) {
      starts.held.push_back(job->rank.id);
    } else {
      starts.free.emplace_back(job, tasks);
    }
  }
  std::ranges::sort(starts.held);
  return starts;
}

}  // namespace steward
