// The states of the cluster in which a job must be allowed, if it is to start at some time.

#include "guarantee/search.hpp"

namespace steward {

bool Search::heeds(const PlannedJob& claim) const {
  const bool is_sibling = request.is_sibling_of(claim);
  if (claim.rank.id == request.rank.id && !request.is_further_task) return false;
  if (terms.takes_claim && (is_sibling ? claim.rank.id > request.rank.id : &claim > terms.own))
    return false;
  return terms.heeds_all_claims || claim.is_entitled || is_sibling ||
         (terms.confined_to && claim.allocation.claim.counts_for(*terms.confined_to));
}

Moment Search::moment_at(UnixTime time, std::vector<JobId> gone) {
  Moment moment{time, std::move(gone), {}, {}, time > now};
  const auto add = [&](Outlook& base, bool must_differ) -> Outlook& {
    if (moment.gone.empty() && !must_differ) return *moment.outlooks.emplace_back(&base);
    Outlook& next = *moment.storage.emplace_back(Outlook::after(base));
    next.end(forecast.ledger(), moment.gone);
    return *moment.outlooks.emplace_back(&next);
  };
  const PlannedJobs& claims = forecast.claims();
  Outlook* base = &forecast.with_claims();
  if (!std::ranges::all_of(claims, [&](const PlannedJob& claim) { return heeds(claim); })) {
    base = moment.storage.emplace_back(Outlook::after(forecast.present())).get();
    for (const PlannedJob& claim : claims) {
      if (heeds(claim)) base->claim(forecast.ledger(), claim.victims, claim.allocation);
    }
  }
  const auto victims_of = [&](auto is_meant) {
    std::vector<JobId> victims;
    for (const PlannedJob& claim : claims) {
      if (!is_meant(claim) || !heeds(claim)) continue;
      for (const JobId victim : claim.victims) {
        if (!has(moment.gone, victim) && !forecast.ledger().parts_of(victim).empty())
          add_once(victims, victim);
      }
    }
    return victims;
  };
  // A het job starts only once the victims of all its components are gone.
  const std::vector<JobId> siblings_victims =
      victims_of([&](const PlannedJob& claim) { return request.is_sibling_of(claim); });
  Outlook& then = add(*base, time > now || !siblings_victims.empty());
  then.end(forecast.ledger(), siblings_victims);
  // No other holder may upset such a job's claim, so none must have to wait for its victims.
  if (request.start != nullptr && request.start->right == Start::Right::kGuarantee &&
      !moment.gone.empty() && !terms.takes_claim) {
    moment.free_holds = base->holds().free_for_others(shape.claim);
    moment.scattered = base->holds().shortfall().scattered;
    moment.own_hold = &base->holds().of(request.start->guarantee);
    // Whether a share waits decides what of it is free, but not whether it keeps a short holder
    // off.
    if (moment.own_hold->missing()[kNode] > 0) moment.free_holds.parts.clear();
  }
  // A preemptor may count on moving the holds to where its victims still run.
  if (time <= now && !terms.takes_claim) {
    const std::vector<JobId> doomed = victims_of([&](const PlannedJob& claim) {
      return !claim.is_entitled || request.is_sibling_of(claim);
    });
    if (doomed.size() > siblings_victims.size()) add(*base, true).end(forecast.ledger(), doomed);
  }
  if (time > now) moment.then().advance(time);
  for (const PlannedJob* job : terms.guarded) {
    if (time > now && job->start <= time) {
      moment.then().end(forecast.ledger(), job->victims);
      if (job->allocation.end > time) moment.then().start(job->allocation);
    } else if (job->start < shape.end_if_started(time)) {
      add(forecast.at_start_of(*job), false);
    }
  }
  if (!terms.takes_claim) add_coming_dates(moment);
  return moment;
}

/// A job that would still run when a guarantee begins or grows must leave room for that.
void Search::add_coming_dates(Moment& moment) {
  const Ledger& ledger = forecast.ledger();
  for (std::size_t place = 0; place < ledger.later().size(); ++place) {
    const auto& [since, usage] = ledger.later()[place];
    if (shape.end_if_started(moment.time) <= since) break;
    // A guarantee that goes on owes nothing to a new one.
    if (terms.confined_to && usage.guarantees()[*terms.confined_to].amount.covers(
                                 forecast.scene().guarantees()[*terms.confined_to].amount))
      continue;
    Outlook* then = &forecast.on_date(place);
    if (!moment.gone.empty() || moment.time > since || !forecast.claims().empty()) {
      then = moment.storage.emplace_back(Outlook::after(*then)).get();
      then->end(ledger, moment.gone);
      if (moment.time > since) then->advance(moment.time);
    }
    for (const PlannedJob& claim : forecast.claims()) {
      // If an array's task starts while its victims still run, the next task gets their room.
      const bool is_passed_on = request.has_more_tasks && claim.rank.id == request.rank.id &&
                                forecast.awaits_victims(claim);
      if (!heeds(claim) && !is_passed_on) continue;
      then->end(ledger, claim.victims);
      if (claim.allocation.end > std::max(since, moment.time)) then->start(claim.allocation);
    }
    moment.outlooks.push_back(then);
  }
}

}  // namespace steward
