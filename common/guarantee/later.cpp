// Backfill's plan for a job that cannot start now.

#include "guarantee/search.hpp"

namespace steward {
namespace {

std::vector<JobId> those_that_give_way(const std::vector<Victim>& victims) {
  std::vector<JobId> ids;
  for (const Victim& victim : victims) {
    if (victim.gives_way) ids.push_back(victim.id);
  }
  return ids;
}

class Planner {
 public:
  Planner(Search& search, const std::vector<Victim>& victims)
      : search_(search),
        request_(search.request),
        ledger_(search.forecast.ledger()),
        victims_(victims),
        soonest_(std::max(request_.earliest, search.now + 1)) {}

  std::optional<NodeChoice> run(bool is_leading) {
    const JobShape& shape = search_.shape;
    Outlook& present = search_.forecast.with_claims();
    NodeSet kept = present.kept_from(shape.claim);
    if (request_.closes) kept = request_.closes(kept);
    std::optional<NodeChoice> best = ask_slurm(search_.terms.candidates - kept, is_leading);
    const NodeSet suitable = shape.suitable == nullptr ? search_.terms.candidates : *shape.suitable;
    if (!is_leading) {
      // Slurm asks again for a later time if earlier plans have the nodes that this job lacks.
      const auto capacity = [&](NodeIndex node) { return present.scene().capacity(node); };
      const bool was_asked =
          is_enough(shape, (suitable & search_.terms.candidates) - kept, capacity);
      if (best || (!was_asked &&
                   is_enough(shape, (suitable & present.scene().health->usable) - kept, capacity)))
        return best;
    }
    if (best && (best->pick.start <= request_.earliest || !kept.intersects(suitable))) return best;
    std::optional<NodeChoice> sooner = find_before(best ? best->pick.start : kNever);
    return sooner ? sooner : best;
  }

 private:
  /// Nothing is kept on these nodes, so it does not matter how much the job takes of them.
  std::optional<NodeChoice> ask_slurm(NodeSet nodes, bool is_leading) {
    NodeOffer offer{.nodes = std::move(nodes), .question = NodeOffer::Question::kTime};
    for (const Victim& victim : victims_) offer.preemptable.push_back(victim.id);
    std::optional<NodePick> pick = search_.ask(offer);
    if (!pick) return std::nullopt;
    pick->start = std::max(pick->start, request_.earliest);
    const Allocation whole{search_.shape.claim, search_.shape.end_if_started(pick->start),
                           pick->nodes.indexes()};
    // The holds may lie elsewhere by then, and an earlier plan may count on that.
    const bool is_now = pick->start <= search_.now;
    if ((is_leading || is_now) &&
        whole.touches(search_.forecast.scene().guarantees().pooled_nodes()) &&
        !search_.allows(search_.moment_at(pick->start, pick->victims), whole)) {
      return std::nullopt;
    }
    return NodeChoice{std::move(offer), std::move(*pick)};
  }

  /// Asks as if the jobs had ended, up to one time after another.
  std::optional<NodeChoice> find_before(UnixTime limit) {
    const NodeSet area =
        search_.forecast.scene().guarantees().with_their_pools(search_.terms.candidates);
    std::vector<UnixTime> times{soonest_};
    for (const auto& [id, entry] : ledger_.jobs()) {
      if (entry.allocation.end > soonest_ && entry.allocation.touches(area))
        times.push_back(entry.allocation.end);
    }
    for (const PlannedJob* job : search_.terms.guarded)
      times.push_back(std::max(job->allocation.end, soonest_));
    std::erase_if(times, [&](UnixTime time) { return time >= limit || time > request_.latest; });
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    const std::vector<JobId> gone = those_that_give_way(victims_);
    const auto at = [&](std::size_t count) { return search_.moment_at(times[count - 1], gone); };

    // The holds lie elsewhere in each pass, and that alone must not put a job's start off.
    std::optional<NodeChoice> best;
    if (const PlannedJob* own = search_.terms.own; own != nullptr && !times.empty()) {
      const auto count =
          std::ranges::upper_bound(times, std::max(own->start, soonest_)) - times.begin();
      if (count > 0 && std::max(own->start, soonest_) < limit)
        best = search_.find(at(static_cast<std::size_t>(count)), &own->allocation);
      if (best) times.resize(static_cast<std::size_t>(count - 1));
    }
    std::optional<NodeChoice> sooner = first_of(
        times.size(), [&](std::size_t count) { return search_.is_promising(at(count)); },
        [&](std::size_t count) { return search_.find(at(count)); });
    if (sooner) best = std::move(sooner);
    if (best) keep_only_needed_victims(best->pick);
    return best;
  }

  void keep_only_needed_victims(NodePick& pick) {
    std::vector<JobId> near = pick.victims;
    std::erase_if(near, [&](JobId unit) {
      return std::ranges::none_of(ledger_.parts_of(unit), [&](const Allocation* part) {
        return part->touches(pick.nodes);
      });
    });
    if (near.size() < pick.victims.size() &&
        search_.allows(search_.moment_at(pick.start, near), *pick.allocation)) {
      pick.victims = std::move(near);
    }
  }

  Search& search_;
  const NodeRequest& request_;
  const Ledger& ledger_;
  const std::vector<Victim>& victims_;
  UnixTime soonest_;
};

}  // namespace

std::optional<NodeChoice> find_later(Search& search, const std::vector<Victim>& victims,
                                     bool is_leading) {
  return Planner(search, victims).run(is_leading);
}

}  // namespace steward
