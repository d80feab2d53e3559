// Which running jobs the guarantees let a job preempt, and which of those it does.

#include <set>

#include "guarantee/search.hpp"

namespace steward {
namespace {

/// A job loses this much beside its work so far, so that fewer victims are better than more.
constexpr double kCpuSecondsToRestart = 60;
/// Each try to spare a victim lays out the holds.
constexpr std::size_t kMostReprieves = 32;

/// The jobs that lie within a guarantee: its holder's in the order of their starts, each if the
/// whole of it fits beside those before.
std::set<JobId> jobs_within(const Scene& scene, GuaranteeIndex index,
                            const std::set<JobId>& doomed) {
  const Guarantee& guarantee = scene.guarantees()[index];
  const NodeSet& pool = guarantee.pool;
  std::map<std::pair<UnixTime, std::uint64_t>, const Allocation*> jobs;
  (pool & scene.usage->busy()).for_each([&](NodeIndex node) {
    for (const NodeTenants::Tenant& tenant : scene.usage->at(node).tenants) {
      if (tenant.job->claim.counts_for(index) && !doomed.contains(tenant.job->unit()))
        jobs.emplace(tenant.job->start, tenant.job);
    }
  });
  std::set<JobId> within;
  Tres left = guarantee.amount;
  NodeSet nodes;
  for (const auto& [start, job] : jobs) {
    const NodeSet counted = pool - job->reserved - nodes;
    const Tres size = job->amount_within(counted, scene.guarantees()).in_kinds_of(guarantee.amount);
    if (!left.covers(size) || (guarantee.is_share() && size.empty())) continue;
    left -= size;
    within.insert(job->unit());
    for (const NodeIndex node : job->nodes) {
      if (!guarantee.is_share()) nodes.insert(node);
    }
  }
  return within;
}

BorrowerKinds kinds_of(const Ledger& ledger, JobId unit) {
  const std::vector<const Allocation*> parts = ledger.parts_of(unit);
  return parts.empty() ? 0 : parts.front()->claim.kinds;
}

/// The work that is lost with a victim, for each part of the job's need that it meets.
double price_of(const Search& search, JobId unit) {
  const Guarantees& guarantees = search.forecast.scene().guarantees();
  const Resource kind = search.shape.total[kGpu] > 0 ? kGpu : kCpu;
  double lost = kCpuSecondsToRestart;
  std::uint64_t freed = 0;
  for (const Allocation* part : search.forecast.ledger().parts_of(unit)) {
    for (std::size_t place = 0; place < part->nodes.size(); ++place) {
      const Tres amount = part->amount_on(place, guarantees);
      lost +=
          static_cast<double>(amount[kCpu]) * static_cast<double>(search.now - part->start.first);
      if (search.terms.candidates.contains(part->nodes[place])) freed += amount[kind];
    }
  }
  const std::uint64_t needed =
      search.shape.is_exclusive ? std::max(search.shape.total[kind],
                                           search.shape.total[kNode] * guarantees.largest()[kind])
                                : search.shape.total[kind];
  return lost / std::max(0.01, static_cast<double>(std::min(freed, needed)));
}

/// Slurm's order stands, but for borrowers of one kind among themselves.
void sort_borrowers(const Search& search, std::vector<Victim>& victims) {
  std::vector<std::tuple<bool, std::size_t, double, std::size_t>> keys;
  BorrowerKinds last = 0;
  std::size_t run = 0;
  for (const Victim& victim : victims) {
    const BorrowerKinds kinds = kinds_of(search.forecast.ledger(), victim.id);
    if (kinds == 0 || kinds != last) ++run;
    last = kinds;
    keys.emplace_back(!victim.is_doomed, run, kinds == 0 ? 0 : price_of(search, victim.id),
                      keys.size());
  }
  std::ranges::sort(keys);
  std::vector<Victim> sorted;
  sorted.reserve(keys.size());
  for (const auto& key : keys) sorted.push_back(victims[std::get<3>(key)]);
  victims = std::move(sorted);
}

class Preemption {
 public:
  explicit Preemption(Search& search) : search_(search), before_(search.moment_at(search.now)) {}

  /// The shortest run of the victims that will do, without those of it that the job does not need.
  std::optional<NodeChoice> choose_among(std::vector<Victim> victims) {
    std::erase_if(victims, [&](const Victim& victim) {
      // Another preemptor may have claimed all of it.
      const auto is_claimed = [](const Allocation* part) { return part->nodes.empty(); };
      return !victim.gives_way ||
             (victim.is_doomed && std::ranges::all_of(parts_of(victim.id), is_claimed));
    });
    if (!could_do(victims)) return std::nullopt;
    sort_borrowers(search_, victims);
    const auto without = [&](std::size_t count) {
      std::vector<JobId> gone;
      for (const Victim& victim : std::span(victims).first(count)) gone.push_back(victim.id);
      return search_.moment_at(search_.now, std::move(gone));
    };
    std::optional<NodeChoice> choice = first_of(
        victims.size(), [&](std::size_t count) { return search_.is_promising(without(count)); },
        [&](std::size_t count) { return search_.find(without(count)); });
    if (!choice) return std::nullopt;
    const Allocation& job = *choice->pick.allocation;
    const std::vector<JobId> in_the_way = those_in_the_way(job, choice->pick.victims);
    for (const std::vector<JobId>& fewer : {without_the_needless(job, in_the_way), in_the_way}) {
      if (fewer.size() == choice->pick.victims.size()) break;
      if (auto leaner = search_.find(search_.moment_at(search_.now, fewer), &job)) return leaner;
    }
    return choice;
  }

  /// Only the select plugin knows whom to suspend, and who has the licences that the job needs.
  std::optional<NodeChoice> leave_to_slurm(const std::vector<Victim>& victims) {
    const Moment& now = before_;
    NodeOffer offer{.nodes = search_.terms.candidates, .question = NodeOffer::Question::kVictims};
    for (Outlook* outlook : now.outlooks) {
      const Barrier& barrier = outlook->view(search_.shape.claim)->barrier;
      offer.nodes -= barrier.nodes - (barrier.firm & beyond_guarantees(victims));
    }
    for (const Victim& victim : victims) offer.preemptable.push_back(victim.id);
    std::optional<NodePick> pick = search_.ask(offer);
    if (!pick) return std::nullopt;
    if (pick->allocation) {
      pick->allocation->end = search_.shape.end_if_started(search_.now);
      if (!search_.allows(now, *pick->allocation)) return std::nullopt;
      return NodeChoice{std::move(offer), std::move(*pick)};
    }
    Moment after = search_.moment_at(search_.now, pick->victims);
    after.has_licences = true;
    const Allocation there{search_.shape.claim, kNever, pick->nodes.indexes()};
    std::optional<NodeChoice> choice = search_.find(after, &there);
    return choice && choice->pick.nodes == pick->nodes ? choice : std::nullopt;
  }

 private:
  [[nodiscard]] std::vector<const Allocation*> parts_of(JobId unit) const {
    return before_.then().parts_of(search_.forecast.ledger(), unit);
  }

  [[nodiscard]] NodeSet beyond_guarantees(const std::vector<Victim>& victims) const {
    NodeSet nodes;
    for (const Victim& victim : victims) {
      for (const Allocation* part : parts_of(victim.id)) {
        for (const NodeIndex node : part->nodes) nodes.insert(node);
      }
    }
    return nodes;
  }

  /// Most jobs of a full cluster fail here, at little cost.
  [[nodiscard]] bool could_do(const std::vector<Victim>& victims) const {
    const Guarantees& guarantees = search_.forecast.scene().guarantees();
    std::uint64_t freed = 0;
    for (const Victim& victim : victims) {
      for (const Allocation* part : parts_of(victim.id)) {
        for (std::size_t place = 0; place < part->nodes.size(); ++place) {
          const bool is_spare = guarantees.pooled_nodes().contains(part->nodes[place]) &&
                                guarantees.widest_lending().admits(part->claim) &&
                                !part->takes_whole_nodes();
          if (!is_spare) freed += guarantees.capacity(part->nodes[place])[kCpu];
        }
      }
    }
    return !victims.empty() && search_.has_room_to_move(before_.then(), freed);
  }

  [[nodiscard]] bool will_do(const Allocation& job, const std::vector<JobId>& gone) const {
    return search_.allows(search_.moment_at(search_.now, gone), job);
  }

  /// Those on the job's nodes, and as many of the others as the holds need in order to move.
  [[nodiscard]] std::vector<JobId> those_in_the_way(const Allocation& job,
                                                    std::vector<JobId> gone) const {
    const NodeSet nodes = nodes_of(job);
    const auto others = std::stable_partition(gone.begin(), gone.end(), [&](JobId unit) {
      return std::ranges::any_of(parts_of(unit),
                                 [&](const Allocation* part) { return part->touches(nodes); });
    });
    auto low = others - gone.begin();
    auto high = std::ssize(gone);
    for (auto count = low; low < high; count = low + (high - low) / 2) {
      if (will_do(job, {gone.begin(), gone.begin() + count})) {
        high = count;
      } else {
        low = count + 1;
      }
    }
    gone.resize(static_cast<std::size_t>(high));
    return gone;
  }

  /// Spares each victim that the job has room beside, the dearest first.
  [[nodiscard]] std::vector<JobId> without_the_needless(const Allocation& job,
                                                        std::vector<JobId> gone) const {
    const Guarantees& guarantees = search_.forecast.scene().guarantees();
    const Moment after = search_.moment_at(search_.now, gone);
    const Scene& scene = after.then().scene();
    std::map<NodeIndex, Tres> spare;
    for (std::size_t place = 0; place < job.nodes.size(); ++place) {
      spare[job.nodes[place]] = scene.free(job.nodes[place]) - job.amount_on(place, guarantees);
    }
    std::size_t tries = 0;
    for (std::size_t i = gone.size(); i-- > 0 && tries < kMostReprieves;) {
      std::map<NodeIndex, Tres> kept;
      bool fits = true;
      for (const Allocation* part : parts_of(gone[i])) {
        for (std::size_t place = 0; place < part->nodes.size(); ++place) {
          const Tres* room = lookup(spare, part->nodes[place]);
          if (room == nullptr) continue;
          const Tres& amount = kept[part->nodes[place]] += part->amount_on(place, guarantees);
          fits = fits && room->covers(amount) && !part->takes_whole_nodes() && !job.is_exclusive;
        }
      }
      if (!fits) continue;
      std::vector<JobId> fewer = gone;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      ++tries;
      if (!will_do(job, fewer)) continue;
      gone = std::move(fewer);
      for (const auto& [node, amount] : kept) spare[node] -= amount;
    }
    return gone;
  }

  Search& search_;
  const Moment before_;
};

}  // namespace

std::vector<Victim> allowed_victims(const Search& search) {
  const NodeRequest& request = search.request;
  const Claim& claim = search.shape.claim;
  const Scene& scene = search.forecast.scene();
  std::set<JobId> taken;
  std::set<JobId> own;
  for (const PlannedJob& other : search.forecast.claims()) {
    const bool is_own = other.rank.id == request.rank.id && !request.is_further_task;
    (is_own ? own : taken).insert(other.victims.begin(), other.victims.end());
  }
  std::set<JobId> doomed = taken;
  for (const Victim& victim : request.victims) {
    if (victim.is_doomed) doomed.insert(victim.id);
  }
  std::map<GuaranteeIndex, std::set<JobId>> within;
  const auto is_spared = [&](const Allocation* job) {
    return std::ranges::any_of(job->claim.guarantees, [&](GuaranteeIndex index) {
      if (claim.counts_for(index)) return false;
      const auto [entry, is_new] = within.try_emplace(index);
      if (is_new) entry->second = jobs_within(scene, index, doomed);
      return entry->second.contains(job->unit());
    });
  };
  const auto borrows = [&](const Allocation* job) {
    const Guarantee& lender = scene.guarantees()[request.start->guarantee];
    return lender.lending.can_preempt(job->claim) && job->touches(lender.pool);
  };
  // A lender's job that stands in the way of a claim may turn out to be blocked.
  const bool is_put_off = request.start == nullptr && has(*scene.waiting, true);
  const auto is_awaiting = [&](const PlannedJob& other) {
    // No hold moves to a node that is in an epilog, so any epilog may be all that is in the way.
    return other.rank.id == request.rank.id && !other.victims.empty() &&
           (is_put_off || search.forecast.awaits_victims(other) ||
            scene.guarantees()
                .with_their_pools(other.vacated)
                .intersects(scene.health->completing));
  };
  const bool has_victims =
      !request.is_further_task && std::ranges::any_of(search.forecast.claims(), is_awaiting);
  std::vector<Victim> allowed = request.victims;
  std::erase_if(allowed, [&](const Victim& victim) {
    // Slurm picks victims anew with every try, so a job could kill twice its need.
    if (has_victims) return !own.contains(victim.id);
    const std::vector<const Allocation*> parts = search.forecast.ledger().parts_of(victim.id);
    // A guarantee gives no right to pass the queue by preempting anyone but its borrowers.
    if (request.start != nullptr && request.start->right != Start::Right::kPlan &&
        (request.start->right != Start::Right::kGuarantee ||
         std::ranges::none_of(parts, borrows))) {
      return true;
    }
    return std::ranges::any_of(parts, is_spared);
  });
  return allowed;
}

std::optional<NodeChoice> find_by_preempting(Search& search, const std::vector<Victim>& victims) {
  if (victims.empty()) return std::nullopt;
  Preemption preemption(search);
  const auto is_borrower = [&](const Victim& victim) {
    return kinds_of(search.forecast.ledger(), victim.id) != 0;
  };
  const bool is_ours = search.request.is_plan || search.request.start != nullptr ||
                       std::ranges::any_of(victims, is_borrower) ||
                       std::ranges::any_of(victims, &Victim::is_doomed);
  std::optional<NodeChoice> choice =
      is_ours ? preemption.choose_among(victims) : preemption.leave_to_slurm(victims);
  if (choice || search.request.is_plan || search.request.start != nullptr) return choice;
  if (!is_ours) return preemption.choose_among(victims);
  return search.request.has_licences || !std::ranges::all_of(victims, &Victim::gives_way)
             ? preemption.leave_to_slurm(victims)
             : std::nullopt;
}

}  // namespace steward
