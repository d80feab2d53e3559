// Whose plans and claims a job has to respect, and in which order it looks for nodes.

#include "guarantee/steering.hpp"

#include "guarantee/ceilings.hpp"
#include "guarantee/loans.hpp"
#include "guarantee/search.hpp"

namespace steward {
namespace {

/// Backfill keeps the nodes of every plan. For so many at the head of the queue, the holds are also
/// sure to have a place at the plan's start. Each costs a layout of the holds.
constexpr std::size_t kMostGuardedPlans = 4;

class Steering {
 public:
  Steering(Forecast& forecast, UnixTime now, const NodeRequest& request, const Select& select)
      : forecast_(forecast), now_(now), request_(request), select_(select) {}

  std::optional<NodeChoice> run() {
    const auto anyone = [](const PlannedJob&) { return true; };
    if (own_claim() == nullptr &&
        ceiling_in_the_way(forecast_.ledger(), forecast_.scene(), request_.shape))
      return std::nullopt;
    if (request_.start == nullptr) return search(terms_with(anyone));
    switch (request_.start->right) {
      case Start::Right::kGuarantee:
        return within_guarantee();
      case Start::Right::kTurn:
        return request_.start->is_in_turn ? search(off_plans(anyone)) : std::nullopt;
      case Start::Right::kLoan:
        return borrow();
      case Start::Right::kPlan:
        return as_planned();
      case Start::Right::kVictims:
        break;
    }
    return take_what_it_has_claimed();
  }

 private:
  [[nodiscard]] bool is_before(const PlannedJob& job) const {
    const auto& preempts = request_.preempts_by_qos;
    if (job.rank.id == request_.rank.id) return false;
    if (!preempts) return job.rank.is_before(request_.rank);
    return job.rank.is_before(request_.rank) ? !preempts(request_.rank.id, job.rank.id)
                                             : preempts(job.rank.id, request_.rank.id);
  }
  [[nodiscard]] bool yields_to(const PlannedJob& job) const {
    return request_.shape.claim.kinds != 0 &&
           (request_.preempts_by_qos ? request_.preempts_by_qos(job.rank.id, request_.rank.id)
                                     : job.rank.tier > request_.rank.tier);
  }

  /// Of several tasks' claims, one whose victims are gone comes first.
  [[nodiscard]] const PlannedJob* own_claim() const {
    const PlannedJob* found = nullptr;
    for (const PlannedJob& claim : forecast_.claims()) {
      if (claim.rank.id == request_.rank.id && !request_.is_further_task &&
          (found == nullptr || forecast_.awaits_victims(*found) > forecast_.awaits_victims(claim)))
        found = &claim;
    }
    return found;
  }

  template <typename Predicate>
  SearchTerms terms_with(Predicate respects) {
    SearchTerms terms{request_.candidates};
    // The components of a het job share no node.
    for (const PlannedJob& claim : forecast_.claims()) {
      if (request_.is_sibling_of(claim)) terms.candidates -= nodes_of(claim.allocation);
    }
    const NodeSet area = forecast_.scene().guarantees().with_their_pools(terms.candidates);
    std::size_t ahead = 0;
    for (const PlannedJob& job : forecast_.planned()) {
      if (job.rank.id == request_.rank.id) terms.own = &job;
      if ((ahead >= kMostGuardedPlans && !request_.is_sibling_of(job)) || !is_before(job) ||
          !job.allocation.touches(area) || has_claim(job.rank.id)) {
        continue;
      }
      ++ahead;
      if (respects(job)) terms.guarded.push_back(&job);
    }
    is_leading_ = ahead < kMostGuardedPlans && !request_.is_further_task;
    return terms;
  }

  [[nodiscard]] bool has_claim(JobId id) const {
    return std::ranges::any_of(forecast_.claims(),
                               [&](const PlannedJob& claim) { return claim.rank.id == id; });
  }

  /// Slurm offers no node that it has planned for the job's time. Our own thread must see to that.
  template <typename Predicate>
  SearchTerms off_plans(Predicate respects) {
    SearchTerms terms = terms_with(respects);
    const UnixTime end = request_.shape.end_if_started(now_);
    for (const PlannedJob& job : forecast_.planned()) {
      if (is_before(job) && job.start <= end && !request_.is_sibling_of(job) &&
          !has_claim(job.rank.id) && respects(job)) {
        terms.candidates -= nodes_of(job.allocation);
      }
    }
    return terms;
  }

  std::optional<NodeChoice> search(SearchTerms terms) {
    if (!terms.candidates.includes(request_.shape.required)) return std::nullopt;
    if (std::optional<NodeChoice> claimed = take_what_it_has_claimed()) return claimed;
    Search search(forecast_, now_, request_, select_, std::move(terms));
    return search.finish(find(search));
  }

  std::optional<NodeChoice> find(Search& search) const {
    const bool may_start = request_.earliest <= now_;
    std::optional<NodeChoice> choice;
    if (may_start) choice = search.find(search.moment_at(now_));
    if (choice) return choice;
    const std::vector<Victim> victims = allowed_victims(search);
    if (may_start) choice = find_by_preempting(search, victims);
    return choice || !request_.is_plan ? choice : find_later(search, victims, is_leading_);
  }

  /// The room was made for this job, so no plan of backfill's has a better right to it.
  std::optional<NodeChoice> take_what_it_has_claimed() {
    const PlannedJob* claim = own_claim();
    if (claim == nullptr || request_.earliest > now_) return std::nullopt;
    Search search(forecast_, now_, request_, select_,
                  {.candidates = request_.candidates,
                   .own = claim,
                   .takes_claim = true,
                   .heeds_all_claims = !claim->is_entitled});
    std::vector<JobId> victims = claim->victims;
    std::erase_if(victims, [&](JobId unit) { return forecast_.ledger().parts_of(unit).empty(); });
    Moment moment = search.moment_at(now_, std::move(victims));
    moment.has_licences = !moment.gone.empty();
    return search.finish(search.find(moment));
  }

  std::optional<NodeChoice> within_guarantee() {
    const GuaranteeIndex index = request_.start->guarantee;
    const bool is_in_turn = request_.start->is_in_turn;
    SearchTerms polite = off_plans([](const PlannedJob&) { return true; });
    if (!is_in_turn) polite.confined_to = index;
    // Within its guarantee the job may upset any plan but those of its own holder.
    SearchTerms entitled =
        off_plans([&](const PlannedJob& job) { return job.allocation.claim.counts_for(index); });
    entitled.confined_to = index;
    const bool is_same = !is_in_turn && polite.candidates == entitled.candidates &&
                         polite.guarded == entitled.guarded;
    std::optional<NodeChoice> choice = search(std::move(polite));
    if (choice && choice->pick.victims.empty()) return choice;
    if (!is_same) {
      std::optional<NodeChoice> within = search(entitled);
      if (choice) choice->is_last = false;
      if (within && (!choice || is_in_turn || within->pick.victims.empty())) return within;
    }
    if (choice || request_.start->yields_to_claims ||
        std::ranges::all_of(forecast_.claims(), &PlannedJob::is_entitled)) {
      return choice;
    }
    // A preemptor may count on moving the hold to where its victims still run.
    entitled.heeds_all_claims = false;
    return search(std::move(entitled));
  }

  std::optional<NodeChoice> as_planned() {
    SearchTerms terms = terms_with([](const PlannedJob&) { return true; });
    if (terms.own == nullptr) return std::nullopt;
    terms.candidates &= nodes_of(terms.own->allocation);
    return search(std::move(terms));
  }

  std::optional<NodeChoice> borrow() {
    const Lendable lendable(forecast_.scene(), forecast_.present().holds(), request_.shape.claim,
                            request_.candidates);
    for (const Loan& loan : lendable.loans_for(request_.shape)) {
      SearchTerms terms = terms_with([&](const PlannedJob& job) {
        return !yields_to(job) && !(job.is_pieced && job.start <= now_);
      });
      terms.candidates &= loan.nodes;
      terms.budget = loan.budget;
      terms.own = nullptr;
      if (std::optional<NodeChoice> choice = search(std::move(terms))) return choice;
    }
    return std::nullopt;
  }

  Forecast& forecast_;
  UnixTime now_;
  const NodeRequest& request_;
  const Select& select_;
  bool is_leading_ = false;
};

}  // namespace

std::optional<NodeChoice> steer(Forecast& forecast, UnixTime now, const NodeRequest& request,
                                const Select& select) {
  return Steering(forecast, now, request, select).run();
}

}  // namespace steward
