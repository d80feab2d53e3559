#include "guarantee/plan.hpp"

#include <unordered_set>

#include "guarantee/ceilings.hpp"
#include "guarantee/holder_queue.hpp"
#include "guarantee/loans.hpp"
#include "guarantee/reasons.hpp"

namespace steward {
namespace {

/// Of the borrowers that suit the same nodes, one plan looks at so many.
constexpr std::size_t kMostBorrowers = 100;

/// Marks the starts that pass no job which could use their nodes and has no plan.
void mark_turns(const Snapshot& snapshot, std::vector<Start>& starts) {
  if (starts.empty()) return;
  std::unordered_set<JobId> planned;
  for (const PlannedJob& job : *snapshot.planned) planned.insert(job.rank.id);
  std::unordered_map<JobId, const PendingJob*> starting;
  for (const Start& start : starts) starting.emplace(start.id, nullptr);
  std::map<const NodeSet*, Rank> first_on;
  for (const PendingJob& job : snapshot.queue) {
    if (const auto found = starting.find(job.rank.id); found != starting.end())
      found->second = &job;
    if (job.tasks == 0 || planned.contains(job.rank.id)) continue;
    Rank& first = first_on.try_emplace(snapshot.shapes[job.shape].suitable, job.rank).first->second;
    if (job.rank.is_before(first)) first = job.rank;
  }
  for (Start& start : starts) {
    const PendingJob& job = *starting[start.id];
    start.is_in_turn = std::none_of(first_on.begin(), first_on.end(), [&](const auto& first) {
      return first.second.is_before(job.rank) && first.second.id != job.het_leader &&
             first.first->intersects(*snapshot.shapes[job.shape].suitable);
    });
  }
}

bool has_all(const Scene& scene, const Holding& holding, const Lending& lending) {
  const auto is_late = [&](NodeIndex node) { return scene.health->completing.contains(node); };
  const bool may_return = lending.up_to > Minutes(0) && !holding.lent.empty();
  return !may_return &&
         std::none_of(holding.held_nodes.begin(), holding.held_nodes.end(), is_late) &&
         std::none_of(holding.parts.begin(), holding.parts.end(),
                      [&](const auto& part) { return is_late(part.first); });
}

/// A job that has preempted does not wait for a scheduler to reach it again.
void add_preemptors(const Snapshot& snapshot, std::vector<Start>& starts) {
  for (const PendingJob& job : snapshot.queue) {
    if (job.has_made_room && job.tasks > 0 && job.can_pass_queue && job.is_untried()) {
      starts.push_back({.id = job.rank.id, .right = Start::Right::kVictims});
    }
  }
}

void add_planned_het_jobs(const Snapshot& snapshot, std::vector<Start>& starts) {
  std::map<JobId, std::vector<const PlannedJob*>> due;
  for (const PlannedJob& job : *snapshot.planned) {
    if (job.allocation.het_leader != 0 && job.start <= snapshot.now + kHetJobsWait)
      due[job.allocation.het_leader].push_back(&job);
  }
  for (const auto& [leader, plans] : due) {
    if (std::ranges::all_of(plans, [](const PlannedJob* job) { return job->victims.empty(); }))
      continue;
    std::vector<Start> parts;
    for (const PendingJob& job : snapshot.queue) {
      if (job.het_leader == leader && job.tasks > 0 && job.is_untried() &&
          std::ranges::find(starts, job.rank.id, &Start::id) == starts.end())
        parts.push_back({.id = job.rank.id, .right = Start::Right::kPlan});
    }
    if (parts.size() == plans.size()) starts.insert(starts.end(), parts.begin(), parts.end());
  }
}

void add_borrowers(const Snapshot& snapshot, const Scene& scene, const Holds& holds,
                   std::vector<Start>& starts) {
  const Guarantees& guarantees = scene.guarantees();
  NodeSet held;
  for (GuaranteeIndex index = 0; index < guarantees.size(); ++index) {
    if (!guarantees[index].lending.is_offered() || scene.waits(index)) continue;
    const Holding& holding = holds.of(index);
    held |= NodeSet::of(holding.held_nodes) | NodeSet::of(holding.lent_nodes) |
            NodeSet::of(holding.stray_nodes);
    // A share moves to wherever in its pool a borrower finds room.
    const auto is_free = [](const auto& part) { return !part.second.free.empty(); };
    if (std::ranges::any_of(holding.parts, is_free)) held |= guarantees.pool_of(index).open;
  }
  std::uint64_t cpus = 0;
  ((held & scene.health->usable) - scene.health->completing).for_each([&](NodeIndex node) {
    cpus += scene.free(node)[kCpu];
  });
  if (cpus == 0) return;
  std::unordered_set<std::size_t> refused;
  for (const PendingJob& job : snapshot.queue) {
    if (job.tried == PendingJob::Tried::kNoLoan) refused.insert(job.shape);
  }
  const auto claim_of = [&](const JobShape& shape) {
    Claim claim = shape.claim;
    claim.kinds |= shape.other_kinds;
    return guarantees.kind_of(guarantees.narrow(std::move(claim)));
  };
  const auto may_borrow = [&](const PendingJob& job) {
    const JobShape& shape = snapshot.shapes[job.shape];
    const Lending& widest = guarantees.widest_lending();
    return (widest.admits(shape.claim) || (widest.to & shape.other_kinds) != 0) &&
           job.tried == PendingJob::Tried::kNot && job.can_pass_queue && job.het_leader == 0 &&
           shape.total[kCpu] <= cpus && !refused.contains(job.shape);
  };
  std::vector<JobId> others(starts.size());
  std::ranges::transform(starts, others.begin(), &Start::id);
  std::map<std::pair<Claim, const NodeSet*>, Lendable> lendables;
  for (const PendingJob* job : heads_of(snapshot, kMostBorrowers, may_borrow)) {
    const JobShape& shape = snapshot.shapes[job->shape];
    if (shape.total[kCpu] > cpus || has(others, job->rank.id)) continue;
    const Claim claim = claim_of(shape);
    const Lendable& lendable = lendables
                                   .try_emplace({claim, shape.suitable}, scene, holds, claim,
                                                *shape.suitable - scene.health->completing)
                                   .first->second;
    if (lendable.loans_for(shape).empty()) continue;
    const std::size_t times =
        std::min<std::size_t>(job->tasks, cpus / std::max<std::uint64_t>(shape.total[kCpu], 1));
    starts.push_back({.id = job->rank.id,
                      .guarantee = lendable.first_lender(),
                      .times = times,
                      .right = Start::Right::kLoan});
    cpus -= times * shape.total[kCpu];
  }
}

/// A het job starts whole. Those of its components that have no leave must be in turn.
void complete_het_jobs(const Snapshot& snapshot, std::vector<Start>& starts) {
  std::unordered_map<JobId, const PendingJob*> components;
  for (const PendingJob& job : snapshot.queue) {
    if (job.het_leader != 0) components.emplace(job.rank.id, &job);
  }
  if (components.empty()) return;
  std::set<JobId> leaders;
  for (const Start& start : starts) {
    if (const PendingJob* const* job = lookup(components, start.id))
      leaders.insert((*job)->het_leader);
  }
  std::set<JobId> too_large;
  for (const PendingJob& job : snapshot.queue) {
    if (leaders.contains(job.het_leader) &&
        std::ranges::find(starts, job.rank.id, &Start::id) == starts.end()) {
      starts.push_back({.id = job.rank.id, .right = Start::Right::kTurn});
      too_large.insert(job.het_leader);
    }
  }
  for (Start& start : starts) {
    const PendingJob* const* job = lookup(components, start.id);
    start.yields_to_claims = job != nullptr && too_large.contains((*job)->het_leader);
  }
}

/// Makes one start of those of each het job.
void join_het_jobs(const Snapshot& snapshot, std::vector<Start>& starts) {
  std::unordered_map<JobId, JobId> leaders;
  for (const PendingJob& job : snapshot.queue) {
    if (job.het_leader != 0) leaders.emplace(job.rank.id, job.het_leader);
  }
  std::vector<Start> joined;
  std::unordered_map<JobId, std::size_t> places;
  for (Start& start : starts) {
    const JobId* leader = lookup(leaders, start.id);
    if (leader == nullptr || places.try_emplace(*leader, joined.size()).second) {
      joined.push_back(std::move(start));
    } else {
      joined[places[*leader]].companions.push_back(std::move(start));
    }
  }
  starts = std::move(joined);
}

/// Slurm's main scheduler takes a job at its ceiling for one that waits for nodes, and starts none
/// behind it. So those get their turn here.
std::vector<Start> starts_in_turn(const StockStarts& stock) {
  std::vector<Start> starts;
  for (const auto& [job, tasks] : stock.free) {
    if (job->tried == PendingJob::Tried::kNot && job->can_pass_queue && job->het_leader == 0)
      starts.push_back(
          {.id = job->rank.id, .times = tasks, .is_in_turn = true, .right = Start::Right::kTurn});
  }
  return starts;
}

Plan plan_for(const Snapshot& snapshot, bool passes_capped_jobs) {
  const NodeUsage& usage = snapshot.ledger->usage();
  const Guarantees& guarantees = usage.guarantees();
  std::vector<bool> waiting(guarantees.size());
  const Scene scene{&usage, snapshot.health, &waiting};
  Holds holds(scene);

  std::map<GuaranteeIndex, std::vector<const PendingJob*>> queues;
  for (const PendingJob& job : snapshot.queue) {
    for (const GuaranteeIndex index : snapshot.shapes[job.shape].claim.guarantees)
      queues[index].push_back(&job);
  }
  std::vector<Start> starts;
  for (auto& [index, queue] : queues) {
    if (!has_room(scene, holds, index)) continue;
    std::sort(queue.begin(), queue.end(),
              [](auto* a, auto* b) { return a->rank.is_before(b->rank); });
    waiting[index] = add_fitting_jobs(snapshot, scene, holds.of(index), index, queue, starts);
  }
  if (has(waiting, true)) holds = Holds(scene);
  for (Start& start : starts)
    start.has_all = has_all(scene, holds.of(start.guarantee), guarantees[start.guarantee].lending);
  // A holder's job that turns out to be blocked no longer waits in the next plan.
  if (starts.empty()) {
    add_preemptors(snapshot, starts);
    add_planned_het_jobs(snapshot, starts);
  }
  complete_het_jobs(snapshot, starts);
  mark_turns(snapshot, starts);
  add_borrowers(snapshot, scene, holds, starts);
  join_het_jobs(snapshot, starts);
  StockStarts stock = stock_starts(snapshot, scene, holds);
  if (passes_capped_jobs && starts.empty()) starts = starts_in_turn(stock);
  return {std::move(starts), std::move(waiting), std::move(holds), std::move(stock.held)};
}

}  // namespace

bool has_room(const Scene& scene, const Holds& holds, GuaranteeIndex index) {
  const Holding& holding = holds.of(index);
  const Lending& lending = scene.guarantees()[index].lending;
  return !holding.unmet.empty() ||
         std::any_of(holding.used_nodes.begin(), holding.used_nodes.end(), [&](NodeIndex node) {
           return scene.usage->at(node).free_without_borrowers(scene.capacity(node),
                                                               lending)[kCpu] > 0;
         });
}

Plan plan(const Snapshot& snapshot) {
  const NodeUsage& usage = snapshot.ledger->usage();
  if (!usage.guarantees().has_ceilings()) return plan_for(snapshot, false);
  const std::vector<bool> waiting;
  const Scene scene{&usage, snapshot.health, &waiting};
  std::vector<bool> is_capped;
  is_capped.reserve(snapshot.shapes.size());
  for (const JobShape& shape : snapshot.shapes)
    is_capped.push_back(ceiling_in_the_way(*snapshot.ledger, scene, shape).has_value());
  Snapshot rest = snapshot;
  std::vector<Rank> capped;
  std::erase_if(rest.queue, [&](const PendingJob& job) {
    if (!is_capped[job.shape] || job.tasks == 0 || job.has_made_room) return false;
    capped.push_back(job.rank);
    return true;
  });
  Plan found = plan_for(rest, !capped.empty());
  std::ranges::sort(capped, &Rank::is_before);
  for (const Rank& rank : capped) found.capped_jobs.push_back(rank.id);
  return found;
}

}  // namespace steward
