// Which of a holder's pending jobs fit its guarantee.

#include "guarantee/holder_queue.hpp"

#include <set>

namespace steward {
namespace {

using Tried = PendingJob::Tried;

/// Without standbys, a holder's thousand like jobs that fail would take a thousand plans.
constexpr std::size_t kMostStandbys = 50;

/// Goes through one guarantee's queue in the order of priority.
class HolderQueue {
 public:
  HolderQueue(const Snapshot& snapshot, const Scene& scene, const Holding& holding,
              GuaranteeIndex index)
      : snapshot_(snapshot),
        scene_(scene),
        guarantee_(scene.guarantees()[index]),
        pool_(scene.guarantees().pool_of(index)),
        holding_(holding),
        index_(index),
        left_(holding.unmet) {
    for (const NodeIndex node : holding.used_nodes) used_.insert(node);
  }

  /// Adds the jobs that fit. Gives whether any of them waits for the guarantee.
  bool walk(const std::vector<const PendingJob*>& queue, std::vector<Start>& starts) {
    bool waits = false;
    for (const PendingJob* job : queue) {
      const JobShape& shape = snapshot_.shapes[job->shape];
      if (job->tasks == 0 || !job->can_pass_queue || job->tried == Tried::kBlocked) continue;
      const Size& size = size_of(job->shape);
      if (job->shape != last_started_ || job->het_leader != 0) last_started_.reset();
      if (last_started_ && job->is_untried() && !fits(left_, size.cost)) {
        if (++standbys_ <= kMostStandbys)
          starts.push_back({.id = job->rank.id, .guarantee = index_, .is_standby = true});
        continue;
      }
      if (!size.is_in_reach || !fits(left_, size.cost)) {
        if (!first_blocked_ && seen_.insert(job->shape).second) too_large_.push_back(&shape);
        continue;
      }
      for (const JobShape* earlier : std::exchange(too_large_, {})) {
        if (!first_blocked_) reserve_for(*earlier);
      }
      const std::size_t times = take(*job, shape, size.cost);
      waits = waits || times > 0;
      if (times == 0 || !size.can_start || !job->is_untried()) continue;
      starts.push_back({job->rank.id, index_, times});
      last_started_ = job->shape;
    }
    return waits;
  }

 private:
  struct Size {
    Tres cost;                 ///< What it would use up of the guarantee.
    bool is_in_reach = false;  ///< Enough that suits it is free or lent.
    bool can_start = false;    ///< Enough is free, or can be preempted.
  };
  /// The holder's first job that would fit, but for the holder's own running jobs.
  struct Blocked {
    UnixTime start;
    Tres spare;  ///< What it leaves of the guarantee then.
  };

  [[nodiscard]] bool fits(const Tres& left, const Tres& cost) const {
    return guarantee_.is_share() ? fits_share(guarantee_, left, cost, pool_.largest)
                                 : left.covers(cost);
  }

  /// What a job could have of a node without these borrowers.
  [[nodiscard]] Tres room_on(NodeIndex node, const JobShape& shape, const Lending& lending) const {
    const NodeTenants& use = scene_.usage->at(node);
    const bool is_shared = !shape.is_exclusive && (guarantee_.is_share() || used_.contains(node));
    if (is_shared) return use.free_without_borrowers(scene_.capacity(node), lending);
    const bool is_free = use.tenants.empty() || use.has_only_borrowers(lending);
    return is_free && scene_.is_whole(node) ? scene_.capacity(node) : Tres();
  }

  [[nodiscard]] NodeSet nodes_for(const JobShape& shape) const {
    return *shape.suitable & pool_.open & scene_.health->usable;
  }

  [[nodiscard]] Tres whole_cost(const JobShape& shape) const {
    if (!guarantee_.is_share()) return {{kNode, shape.total[kNode]}};
    Tres cost = shape.total;
    if (shape.is_exclusive)
      cost = most(cost, (pool_.smallest * cost[kNode]).in_kinds_of(guarantee_.amount));
    cost[kNode] = 0;
    if (guarantee_.goes_by_gpu_type()) give_types(cost);
    return cost;
  }

  /// A job that names no type of GPU uses up whichever types the guarantee has left.
  void give_types(Tres& cost) const {
    std::uint64_t untyped = minus(cost[kGpu], gpus_in(gpu_types_in(cost)));
    for (const Tres& supply : {holding_.unmet, guarantee_.amount}) {
      (gpu_types_in(supply) - cost).for_each([&](Resource type, std::uint64_t count) {
        cost[type] += std::min(untyped, count);
        untyped = minus(untyped, count);
      });
    }
  }

  const Size& size_of(std::size_t shape_index) {
    const auto [entry, is_new] = sizes_.try_emplace(shape_index);
    Size& size = entry->second;
    if (!is_new) return size;
    const JobShape& shape = snapshot_.shapes[shape_index];
    size.cost = whole_cost(shape);
    Tres packed;  // A job that shares nodes goes to those that the holder has already.
    for (const NodeIndex node : holding_.used_nodes) {
      if (shape.is_exclusive || !shape.suitable->contains(node)) continue;
      const Tres room = room_on(node, shape, guarantee_.lending);
      if (room[kCpu] > 0 && room.covers(shape.per_node)) packed += room + Tres{{kNode, 1}};
    }
    if (!packed.empty()) {
      const std::uint64_t widest = divide_up(shape.total[kCpu], shape.total[kNode]);
      const Tres rest = shape.total - packed;
      size.cost[kNode] = std::max(rest[kNode], divide_up(rest[kCpu], widest));
    }
    if (!fits(holding_.unmet, size.cost)) return size;
    const NodeSet nodes = nodes_for(shape);
    const auto finds = [&](const Lending& lending) {
      const auto room = [&](NodeIndex node) { return room_on(node, shape, lending); };
      return is_enough(shape, nodes - scene_.usage->busy(), room) || is_enough(shape, nodes, room);
    };
    size.can_start = finds({.to = guarantee_.lending.to});
    size.is_in_reach =
        size.can_start || (guarantee_.lending.up_to > Minutes(0) && finds(guarantee_.lending));
    return size;
  }

  /// Takes the guarantee's room for as many of the job's tasks as fit, and gives their number.
  std::size_t take(const PendingJob& job, const JobShape& shape, const Tres& cost) {
    const bool is_in_the_way =
        first_blocked_ && shape.end_if_started(snapshot_.now) > first_blocked_->start;
    // Even a job that only joins another can keep that node busy for longer.
    const Tres lasting = guarantee_.is_share() ? cost : whole_cost(shape);
    std::size_t times = 0;
    for (; times < job.tasks && fits(left_, cost); ++times) {
      if (is_in_the_way && !fits(first_blocked_->spare, lasting)) break;
      if (is_in_the_way) first_blocked_->spare -= lasting;
      left_ -= cost;
    }
    return times;
  }

  /// The holder's later jobs must not delay this one, if only its own jobs are in the way.
  void reserve_for(const JobShape& shape) {
    const Tres cost = whole_cost(shape);
    if (!fits(guarantee_.amount, cost)) return;
    std::vector<std::pair<UnixTime, Tres>> ends;
    const auto room = [&](NodeIndex node) {
      Tres all = room_on(node, shape, guarantee_.lending);
      for (const auto& [index, amount] : scene_.usage->at(node).counted) {
        if (index == index_) all = guarantee_.is_share() ? all + amount : scene_.capacity(node);
      }
      return all;
    };
    if (!is_enough(shape, nodes_for(shape), room)) return;
    for (const NodeIndex node : holding_.used_nodes)
      ends.emplace_back(scene_.usage->at(node).end, Tres{{kNode, 1}});
    if (guarantee_.is_share()) ends = own_ends();
    std::sort(ends.begin(), ends.end(), [](auto& a, auto& b) { return a.first < b.first; });
    Tres taken = guarantee_.is_share() ? holding_.in_use : Tres{{kNode, used_.size()}};
    taken += holding_.unmet - left_;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      taken -= ends[i].second;
      if (i + 1 < ends.size() && ends[i + 1].first == ends[i].first) continue;
      if (!fits(guarantee_.amount - taken, cost)) continue;
      first_blocked_ = {ends[i].first, guarantee_.amount - taken - cost};
      return;
    }
    // It waits for jobs that have yet to start.
    first_blocked_ = {snapshot_.now, {}};
  }

  [[nodiscard]] std::vector<std::pair<UnixTime, Tres>> own_ends() const {
    std::vector<std::pair<UnixTime, Tres>> ends;
    (guarantee_.pool & scene_.usage->busy()).for_each([&](NodeIndex node) {
      const NodeTenants& use = scene_.usage->at(node);
      if (use.counted.empty()) return;
      for (const auto& [job, amount, shared_gpus] : use.tenants) {
        if (job->claim.counts_for(index_)) ends.emplace_back(job->end, amount);
      }
    });
    return ends;
  }

  const Snapshot& snapshot_;
  const Scene& scene_;
  const Guarantee& guarantee_;
  const Guarantees::Pool& pool_;
  const Holding& holding_;
  GuaranteeIndex index_;
  Tres left_;
  NodeSet used_;
  std::map<std::size_t, Size> sizes_;
  std::optional<std::size_t> last_started_;  ///< The shape, while like jobs follow a start.
  std::size_t standbys_ = 0;
  std::set<std::size_t> seen_;
  std::vector<const JobShape*> too_large_;  ///< They matter only if a later job fits.
  std::optional<Blocked> first_blocked_;
};

}  // namespace

bool add_fitting_jobs(const Snapshot& snapshot, const Scene& scene, const Holding& holding,
                      GuaranteeIndex index, const std::vector<const PendingJob*>& queue,
                      std::vector<Start>& starts) {
  return HolderQueue(snapshot, scene, holding, index).walk(queue, starts);
}

}  // namespace steward
