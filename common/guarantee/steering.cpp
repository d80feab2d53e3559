#include "guarantee/steering.hpp"

#include "guarantee/future.hpp"
#include "guarantee/rule.hpp"
#include "guarantee/share_use.hpp"

namespace steward {
namespace {

/// The select plugin can be told which cores to leave, but not which GPUs or how much memory. If
/// it takes too much of a node, it is asked again without that node.
constexpr int kMostTriesOfAnOffer = 3;

class Chooser {
 public:
  /// The plans of the jobs that `respects` accepts count as if those jobs had started.
  template <typename Predicate>
  Chooser(const Situation& situation, const NodeRequest& request, const Select& select,
          Predicate respects)
      : situation_(situation),
        request_(request),
        shape_(request.shape),
        select_(select),
        outlook_(situation.scene),
        rule_(situation.scene, shape_.claim, situation.holds) {
    // Slurm offers no node that it has planned for the job's time. Our own thread must see to that.
    const NodeSet none;
    const NodeSet& ignored = request.start == nullptr ? request.candidates : none;
    const UnixTime end = shape_.end_if_started(situation.now);
    for (const PlannedJob& job : *situation.planned) {
      if (job.rank.id != request.rank.id && job.start <= end && respects(job))
        outlook_.add(job, ignored);
    }
    if (!outlook_.planned().empty()) planned_rule_.emplace(outlook_.scene(), shape_.claim);
    candidates_ = request.candidates - outlook_.planned();
    if (!request.is_for_now) in_use_ = shares_in_use(strictest().scene(), shape_.claim);
  }

  /// Keeps the job within what is left of this guarantee.
  void confine_to(GuaranteeIndex index) {
    const Scene& scene = situation_.scene;
    const Guarantee& guarantee = scene.guarantees()[index];
    const Holding& holding = situation_.holds->of(index);
    is_confined_ = true;
    candidates_ &= guarantee.pool;
    if (guarantee.is_share()) {
      const Tres each =
          shape_.is_exclusive ? scene.guarantees().pool_of(index).largest : shape_.per_node;
      most_nodes_ = std::max<std::size_t>(
          holding.unmet.count_of(each.in_kinds_of(guarantee.amount)), shape_.total[kNode]);
      return;
    }
    NodeSet used;
    most_nodes_ = holding.unmet[kNode];
    for (const NodeIndex node : holding.used_nodes) {
      const Tres room =
          scene.usage->at(node).free_without_borrowers(scene.capacity(node), guarantee.lending);
      if (shape_.is_exclusive || !room.covers(shape_.per_node)) continue;
      used.insert(node);
      ++most_nodes_;
    }
    candidates_ -= (candidates_ & scene.usage->busy()).where([&](NodeIndex node) {
      return !used.contains(node) && !scene.usage->at(node).has_only_borrowers(guarantee.lending);
    });
  }

  std::optional<NodeChoice> run() {
    if (!candidates_.includes(shape_.required) || most_nodes_ < shape_.total[kNode]) return {};
    try_lightest();
    if (is_ideal()) return best_;
    const Barrier& holds = strictest().barrier();
    if (!holds.touched().intersects(shape_.required)) consider_with_victims(offer_behind(holds));
    if (is_ideal() || !with_use(holds).touched().intersects(candidates_)) return best_;

    // The job may need the very nodes that are held, while others could be held as well.
    const bool can_move = has_room_to_move(holds);
    if (can_move || request_.can_preempt || !shape_.required.empty()) {
      const Barrier moved = barrier_around(strictest().scene(), holds);
      if (is_gain(moved, holds)) consider_with_victims(offer_behind(moved));
    }
    if (can_move && (!best_ || !best_->pick.victims.empty() || best_->pick.start > situation_.now))
      consider(offer_all(holds, holds.firm));
    if (!request_.is_for_now) keep_earlier_plan();
    if (!request_.is_for_now && (!best_ || best_->pick.start > situation_.now))
      plan_later(with_use(holds));
    return best_;
  }

 private:
  GuaranteeRule& strictest() { return planned_rule_ ? *planned_rule_ : rule_; }
  [[nodiscard]] NodeSet suitable() const {
    return shape_.suitable == nullptr ? candidates_ : candidates_ & *shape_.suitable;
  }

  [[nodiscard]] bool is_ideal() const {
    return best_ && best_->pick.start <= situation_.now && best_->pick.victims.empty() &&
           best_->pick.allocation.nodes.size() >= std::min(request_.wanted_nodes, most_nodes_);
  }

  /// For a plan, what holders use of their shares is in the way as well.
  [[nodiscard]] Barrier with_use(Barrier holds) const {
    for (const auto& [node, amount] : in_use_) holds.parts[node].lent += amount;
    return holds;
  }

  /// The holds lie on the heaviest nodes, but the holder's own may be among those while lighter
  /// ones are held for others.
  void try_lightest() {
    const Scene& scene = strictest().scene();
    const std::vector<GuaranteeIndex>& own = shape_.claim.guarantees;
    const auto is_unmet = [&](GuaranteeIndex i) { return !situation_.holds->of(i).unmet.empty(); };
    if (!request_.is_for_now || scene.guarantees().heaviest_first().size() < 2 ||
        std::none_of(own.begin(), own.end(), is_unmet)) {
      return;
    }
    consider(offer_behind(Holds(scene, {.skipped = own}).barrier(scene, shape_.claim)));
  }

  /// Whether as much is free behind the barrier, anywhere, as the job would take from the holds.
  [[nodiscard]] bool has_room_to_move(const Barrier& barrier) {
    const std::size_t idle = (candidates_ - situation_.scene.usage->busy()).size();
    if (shape_.is_exclusive && idle < shape_.total[kNode]) return false;
    if (is_confined_) return true;
    for (const GuaranteeIndex index : shape_.claim.guarantees) {
      if (!situation_.holds->of(index).missing().empty()) return true;
    }
    const Scene& scene = strictest().scene();
    const NodeSet open = scene.health->usable - barrier.nodes - outlook_.planned();
    std::uint64_t cpus = 0;
    std::size_t nodes = 0;
    open.for_each([&](NodeIndex node) {
      const std::uint64_t spare = barrier.open_on(scene, node)[kCpu];
      cpus += spare;
      if (spare > 0 && (!shape_.is_exclusive || scene.guarantees().has_shares() ||
                        !scene.usage->busy().contains(node))) {
        ++nodes;
      }
    });
    return cpus >= shape_.total[kCpu] && nodes >= shape_.total[kNode];
  }

  /// Moves the holds off the job's nodes as far as they can go. None moves onto those.
  [[nodiscard]] Barrier barrier_around(const Scene& scene, const Barrier& holds) const {
    const bool names_all = shape_.required.size() >= request_.wanted_nodes &&
                           shape_.total[kCpu] <= shape_.required.size() * shape_.per_node[kCpu];
    const NodeSet wanted = names_all ? shape_.required : suitable();
    const NodeSet open = wanted - holds.touched();
    // The hold for a required node has to go somewhere.
    HoldOptions options{shape_.claim.guarantees, wanted,
                        holds.nodes.intersects(shape_.required) ? shape_.required : open};
    return Holds(scene, options).barrier(scene, shape_.claim);
  }

  [[nodiscard]] bool is_gain(const Barrier& moved, const Barrier& holds) const {
    const NodeSet nodes = suitable();
    return (nodes - moved.nodes).size() >= shape_.total[kNode] &&
           !moved.nodes.intersects(shape_.required) &&
           (!moved.nodes.includes(nodes & holds.nodes) ||
            !moved.touched().includes(nodes & holds.touched()) ||
            holds.touched().intersects(shape_.required));
  }

  /// Offers what is behind the barrier: now, or else once the jobs there have ended.
  [[nodiscard]] NodeOffer offer_behind(const Barrier& barrier, bool is_now = true) const {
    const Scene& scene = situation_.scene;
    NodeOffer offer{candidates_ - barrier.nodes};
    offer.most_nodes = most_nodes_;
    for (const auto& [node, part] : barrier.parts) {
      if (!offer.nodes.contains(node)) continue;
      const Tres kept = part.free + part.lent;
      const Tres open = is_now && !request_.can_preempt ? barrier.open_on(scene, node)
                                                        : scene.capacity(node) - kept;
      if (shape_.is_exclusive || (shape_.takes_all_memory && kept[kMem] > 0) ||
          !open.covers(shape_.per_node.in_kinds_of(kept))) {
        offer.nodes.erase(node);
      } else {
        offer.parts.emplace(node, part);
      }
    }
    if (!is_now) return offer;
    for (const auto& [node, amount] : in_use_) {
      const Part* part = lookup(barrier.parts, node);
      const Tres open =
          scene.capacity(node) - amount - (part == nullptr ? Tres() : part->free + part->lent);
      if (!shape_.is_exclusive && open.covers(shape_.per_node)) continue;
      offer.nodes.erase(node);
      offer.parts.erase(node);
    }
    return offer;
  }

  /// For needs that only the select plugin knows of, such as a type of GPU.
  [[nodiscard]] NodeOffer offer_all(const Barrier& holds, const NodeSet& except) const {
    return {candidates_ - except, {}, holds.touched(), Victims::kNone, most_nodes_};
  }

  /// The holds lie elsewhere in each pass, and that alone must not put a job's start off.
  void keep_earlier_plan() {
    const PlannedJobs& all = *situation_.planned;
    const auto earlier = std::find_if(all.begin(), all.end(), [&](const PlannedJob& job) {
      return job.rank.id == request_.rank.id;
    });
    if (earlier == all.end() ||
        (best_ && best_->pick.start <= std::max(earlier->start, situation_.now)))
      return;
    NodeSet nodes;
    for (const NodeIndex node : earlier->allocation.nodes) nodes.insert(node);
    consider({nodes & candidates_});
  }

  /// Backfill plans a job on held nodes for when enough has ended elsewhere to take the holds.
  void plan_later(const Barrier& holds) {
    const Scene& scene = strictest().scene();
    const NodeSet ending = scene.usage->busy() - outlook_.planned();
    if (best_) {
      const auto is_sooner = [&](NodeIndex n) {
        return scene.usage->at(n).end < best_->pick.start;
      };
      const bool has_parts = !holds.parts.empty() && !shape_.is_exclusive;
      if (((has_parts ? ending : ending - suitable()) - holds.nodes).where(is_sooner).empty())
        return;
    }
    NodeUsage emptied = scene.usage->what_if();
    emptied.vacate(ending);
    const Barrier at_best = barrier_around(scene.with(emptied), holds);
    if ((suitable() - at_best.nodes).size() < shape_.total[kNode]) return;
    NodeOffer offer = offer_behind(at_best, false);
    if (!(offer.nodes & suitable()).intersects(holds.touched()) && best_) return;
    offer.avoided = holds.touched();
    consider(offer);
    if (!best_) consider(offer_all(holds, {}));
  }

  /// A holder takes back what it has lent before it preempts anyone else.
  void consider_with_victims(NodeOffer offer) {
    if (!request_.can_preempt) return consider(offer);
    const auto lends = [&](GuaranteeIndex i) {
      return situation_.scene.guarantees()[i].lending.to != 0;
    };
    const bool is_lender =
        std::any_of(shape_.claim.guarantees.begin(), shape_.claim.guarantees.end(), lends);
    if (is_lender || request_.start != nullptr) {
      offer.victims = is_lender ? Victims::kBorrowers : Victims::kNone;
      consider(offer);
      if (request_.start != nullptr || (best_ && best_->pick.start <= situation_.now)) return;
    }
    offer.victims = Victims::kAny;
    consider(offer);
  }

  void consider(NodeOffer offer) {
    for (int tries = 0; tries < kMostTriesOfAnOffer; ++tries) {
      if (offer.nodes.size() < shape_.total[kNode] || !offer.nodes.includes(shape_.required))
        return;
      if (best_) best_->is_last = false;
      std::optional<NodePick> pick = select_(offer);
      if (!pick) return;
      if (const std::optional<UnixTime> start = allowed_from(*pick)) {
        pick->start = *start;
        if (!best_ || merit_of(*pick) < merit_of(best_->pick))
          best_ = NodeChoice{std::move(offer), std::move(*pick), true};
        return;
      }
      const auto overdrawn = std::find_if(
          pick->allocation.nodes.begin(), pick->allocation.nodes.end(), [&](NodeIndex node) {
            return offer.parts.contains(node) && !shape_.required.contains(node);
          });
      if (overdrawn == pick->allocation.nodes.end()) return;
      offer.nodes.erase(*overdrawn);
      offer.parts.erase(*overdrawn);
    }
  }

  [[nodiscard]] std::tuple<UnixTime, bool, std::size_t> merit_of(const NodePick& pick) const {
    return {std::max(pick.start, situation_.now), !pick.victims.empty(),
            ~pick.allocation.nodes.size()};
  }

  /// Whether the rule permits the pick once its victims, and all that ends by `time`, are gone.
  bool permits(GuaranteeRule& rule, const NodePick& pick, UnixTime time) {
    const auto judge = [&](GuaranteeRule& judged) {
      return judged.permits(pick.allocation) &&
             (!is_confined_ || &rule != &rule_ || judged.fits_guarantee(pick.allocation));
    };
    if (time <= situation_.now && pick.victims.empty()) return judge(rule);
    NodeUsage then = rule.scene().usage->what_if();
    for (const JobId victim : pick.victims) {
      if (const Allocation* job = situation_.ledger->find(victim)) then.remove(*job);
    }
    if (time > situation_.now) advance(then, time);
    GuaranteeRule later(rule.scene().with(then), shape_.claim);
    return judge(later);
  }

  [[nodiscard]] bool takes_what_is_in_use(const Allocation& job) const {
    for (std::size_t place = 0; place < job.nodes.size(); ++place) {
      const Tres* used = lookup(in_use_, job.nodes[place]);
      const Tres wanted = job.amount_on(place, situation_.scene.guarantees());
      if (used != nullptr && !(situation_.scene.capacity(job.nodes[place]) - *used).covers(wanted))
        return true;
    }
    return false;
  }

  std::optional<UnixTime> allowed_from(const NodePick& pick) {
    if (pick.start <= situation_.now) {
      if (permits(rule_, pick, 0) && (!planned_rule_ || permits(*planned_rule_, pick, 0)))
        return pick.start;
      if (request_.is_for_now) return std::nullopt;
    } else if (!takes_what_is_in_use(pick.allocation) &&
               !strictest().barrier().is_crossed_by(strictest().scene(), pick.allocation)) {
      return pick.start;
    }
    const UnixTime soonest = std::max(pick.start, situation_.now + 1);
    std::vector<UnixTime> times = ends_from(*strictest().scene().usage, soonest);
    if (pick.start > situation_.now) times.insert(times.begin(), soonest);
    const auto is_too_soon = [&](UnixTime time) { return !permits(strictest(), pick, time); };
    if (times.empty() || is_too_soon(times.back())) return std::nullopt;
    return *std::partition_point(times.begin(), times.end() - 1, is_too_soon);
  }

  const Situation& situation_;
  const NodeRequest& request_;
  const JobShape& shape_;
  const Select& select_;
  Outlook outlook_;
  GuaranteeRule rule_;
  std::optional<GuaranteeRule> planned_rule_;
  NodeSet candidates_;
  std::map<NodeIndex, Tres> in_use_;
  bool is_confined_ = false;
  std::size_t most_nodes_ = SIZE_MAX;
  std::optional<NodeChoice> best_;
};

}  // namespace

std::optional<NodeChoice> choose_nodes(const Situation& situation, const NodeRequest& request,
                                       const Select& select) {
  const auto is_before = [&](const PlannedJob& job) { return job.rank.is_before(request.rank); };
  if (request.start == nullptr) return Chooser(situation, request, select, is_before).run();

  const GuaranteeIndex index = request.start->guarantee;
  Chooser polite(situation, request, select, is_before);
  if (!request.start->is_in_turn) polite.confine_to(index);
  std::optional<NodeChoice> choice = polite.run();
  // Within its guarantee the job may upset any plan but those of its own holder.
  const auto is_own = [&](const PlannedJob& job) {
    return is_before(job) && job.allocation.claim.counts_for(index);
  };
  const auto may_upset = [&](const PlannedJob& job) { return is_before(job) && !is_own(job); };
  const bool is_settled = choice && choice->pick.victims.empty();
  if (is_settled ||
      (!request.start->is_in_turn &&
       std::none_of(situation.planned->begin(), situation.planned->end(), may_upset))) {
    return choice;
  }
  Chooser entitled(situation, request, select, is_own);
  entitled.confine_to(index);
  std::optional<NodeChoice> within = entitled.run();
  if (!choice || (within && (request.start->is_in_turn || within->pick.victims.empty())))
    return within;
  choice->is_last = false;
  return choice;
}

}  // namespace steward
