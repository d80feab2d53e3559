#include "guarantee/forecast.hpp"

namespace steward {
namespace {

/// Each test of a job walks the plans before it. This is twice what backfill makes by default.
constexpr std::size_t kMostPlannedJobs = 1000;

}  // namespace

std::optional<PlannedJob> plan_from(const PlannedJobs& picks, const NodeSet& nodes, UnixTime start,
                                    const Guarantees& guarantees) {
  std::optional<PlannedJob> plan;
  NodeSet left = nodes;
  for (auto pick = picks.rbegin(); pick != picks.rend() && !left.empty(); ++pick) {
    const Allocation& part = pick->allocation;
    if (pick->start > start || !left.includes(nodes_of(part))) continue;
    left -= nodes_of(part);
    if (!plan && left.empty()) return *pick;
    if (!plan)
      plan = {pick->rank,
              start,
              {.claim = part.claim, .id = part.id, .het_leader = part.het_leader},
              {},
              true};
    for (std::size_t place = 0; place < part.nodes.size(); ++place) {
      plan->allocation.nodes.push_back(part.nodes[place]);
      plan->allocation.amounts.push_back(part.amount_on(place, guarantees));
    }
    for (const JobId victim : pick->victims) add_once(plan->victims, victim);
  }
  return left.empty() ? plan : std::nullopt;
}

void Forecast::forget() {
  present_.reset();
  claimed_.reset();
  at_starts_.clear();
  on_dates_.clear();
}

void Forecast::clear() {
  forget();
  planned_.clear();
  claims_.clear();
}

Outlook& Forecast::present() {
  if (!present_) present_.emplace(scene_);
  return *present_;
}

void Forecast::forget_from(const Rank& rank) {
  std::erase_if(at_starts_, [&](const auto& entry) { return !entry.second.first.is_before(rank); });
}

void Forecast::add_plan(PlannedJob job) {
  drop_plan(job.rank.id);
  forget_from(job.rank);
  const auto place = std::ranges::find_if(
      planned_, [&](const PlannedJob& other) { return job.rank.is_before(other.rank); });
  planned_.insert(place, std::move(job));
  if (planned_.size() > kMostPlannedJobs) drop_plan(planned_.back().rank.id);
}

void Forecast::drop_plan(JobId job) {
  const auto found =
      std::ranges::find(planned_, job, [](const PlannedJob& other) { return other.rank.id; });
  if (found == planned_.end()) return;
  forget_from(found->rank);
  planned_.erase(found);
}

Outlook& Forecast::at_start_of(const PlannedJob& job) {
  auto& [rank, outlook] = at_starts_[job.rank.id];
  if (outlook != nullptr) return *outlook;
  rank = job.rank;
  auto next = std::make_unique<Outlook>(scene_);
  if (!job.is_due) next->advance(job.start);
  for (const PlannedJob& other : planned_) {
    if (job.rank.is_before(other.rank)) break;
    if (other.start > job.start || other.allocation.end <= job.start) continue;
    next->end(ledger_, other.victims);
    next->start(other.allocation);
  }
  return *(outlook = std::move(next));
}

Outlook& Forecast::on_date(std::size_t place) {
  const Scene then{&ledger_.later()[place].usage, scene_.health, &nobody_waits_};
  return on_dates_.try_emplace(place, then).first->second;
}

void Forecast::add_claim(PlannedJob job) {
  claimed_.reset();
  job.vacated = nodes_of(job.allocation);
  for (const JobId victim : job.victims) {
    for (const Allocation* part : ledger_.parts_of(victim)) job.vacated |= nodes_of(*part);
  }
  const auto earlier = std::ranges::find_if(claims_, [&](const PlannedJob& claim) {
    return claim.rank.id == job.rank.id &&
           std::ranges::find_first_of(claim.victims, job.victims) != claim.victims.end();
  });
  if (earlier == claims_.end()) return claims_.push_back(std::move(job));
  job.is_entitled = earlier->is_entitled;
  job.vacated |= earlier->vacated;
  *earlier = std::move(job);
}

void Forecast::drop_claims_upset_by(const PlannedJob& job) {
  const NodeSet taken = nodes_of(job.allocation);
  drop_claims([&](const PlannedJob& claim) {
    if (claim.is_entitled || claim.allocation.unit() == job.allocation.unit() ||
        !claim.allocation.touches(taken)) {
      return false;
    }
    Outlook after(scene_);
    after.claim(ledger_, job.victims, job.allocation);
    after.end(ledger_, claim.victims);
    return !after.has_room_for(claim.allocation);
  });
}

bool Forecast::awaits_victims(const PlannedJob& claim) const {
  return std::ranges::any_of(claim.victims,
                             [&](JobId victim) { return !ledger_.parts_of(victim).empty(); }) ||
         (!claim.victims.empty() && claim.vacated.intersects(scene_.health->completing));
}

Outlook& Forecast::with_claims() {
  if (claims_.empty()) return present();
  if (claimed_) return *claimed_;
  claimed_.emplace(scene_);
  for (const PlannedJob& claim : claims_) claimed_->claim(ledger_, claim.victims, claim.allocation);
  return *claimed_;
}

}  // namespace steward
