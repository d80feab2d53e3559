// Whether a job is routed at all, and with which time limit. attempt.cpp makes its list.

#include "routing/route.hpp"

#include "routing/attempt.hpp"
#include "routing/default_time.hpp"

namespace steward {
namespace {

using Cause = Refused::Cause;

/// A job that names only partitions that the policy does not know is none of its business.
bool is_foreign(const Site& site, const Named& named) {
  if (named.has_unknown) return true;
  if (named.job_class != nullptr) return false;
  if (named.partitions.empty())
    return !site.chooses_partitions() && site.policy->classes.empty() && !site.policy->default_time;
  return std::none_of(named.partitions.begin(), named.partitions.end(),
                      [&](const Partition* p) { return site.managed_named(p->name) != nullptr; });
}

/// Only `only_for`, guarantees and node specs bear on such a job.
Verdict leave_alone(const Fit& fit, const Named& named, Trace* trace) {
  const Site& site = fit.site();
  const Job& job = fit.job();
  Routed routed{named.partitions, true};
  const Partition* fallback = site.cluster->default_partition();
  if (job.partitions.empty() && named.partitions.empty() && fallback != nullptr)
    routed.partitions = {fallback};
  const bool may_differ =
      !site.restricted.empty() || !site.guarantees.empty() || !job.features.empty();
  if (routed.partitions.empty() || (!may_differ && trace == nullptr)) return routed;
  if (fit.problem()) return Refused{Cause::kNodes, "filter", *fit.problem()};
  Partitions kept;
  std::optional<Misfit> ours;
  for (const Partition* partition : routed.partitions) {
    Misfit misfit;
    if (fit.test(*partition, length_of(job, routed), &misfit)) {
      kept.push_back(partition);
    } else if (!misfit.is_stock) {
      ours = std::move(misfit);
    }
  }
  if (trace != nullptr) record_sizes(fit, routed.partitions, kept, *trace);
  if (kept.empty() && ours) return Refused{Cause::kNodes, "size", ours->reason};
  return routed;
}

Verdict route_named(const Fit& fit, const Records& records, const Named& named, Trace* trace) {
  const Site& site = fit.site();
  const Job& job = fit.job();
  const bool may_get_offers = named.partitions.empty() && !named.has_unknown &&
                              !(site.ways_to_guarantees.empty() && site.preemptible.empty());
  const bool is_foreign_job = is_foreign(site, named);
  if (is_foreign_job && !may_get_offers) return leave_alone(fit, named, trace);
  const Ownership ownership(site, job, records);
  if (is_foreign_job && ownership.offers().empty()) return leave_alone(fit, named, trace);
  const std::optional<Minutes> time =
      job.time_limit ? std::nullopt : first_time(fit, records, named, ownership);
  const auto attempt = [&](std::optional<Minutes> limit, Trace* into) {
    return attempt_route(fit, records, named, ownership, limit, into);
  };
  const Trace before = trace != nullptr ? *trace : Trace();
  Verdict verdict = attempt(time, trace);
  const auto* refused = std::get_if<Refused>(&verdict);
  if (refused == nullptr || !time || refused->cause == Cause::kTryAgain) return verdict;
  // A job is never refused for a time that it did not ask.
  for (const Minutes shorter : shorter_times(fit, records, ownership, *time)) {
    if (std::holds_alternative<Refused>(attempt(shorter, nullptr))) continue;
    if (trace != nullptr) *trace = before;
    return attempt(shorter, trace);
  }
  return verdict;
}

}  // namespace

Verdict route(const Fit& fit, const Records& records, Trace* trace) {
  const Site& site = fit.site();
  const Job& job = fit.job();
  Named named;
  if (auto refused = read_names(site, job, named)) return *refused;
  // Workflow tools name the partition that sinfo marks as the default, where they mean none. If
  // that is an owner's, a job that it takes may also have meant it.
  const ManagedPartition* only =
      job.partitions.size() == 1 ? site.managed_named(job.partitions.front()) : nullptr;
  const bool is_our_default = only != nullptr && !only->is_adopted && only->job_class == nullptr &&
                              only->partition().is_default;
  if (is_our_default && (only == site.shared || std::holds_alternative<Refused>(
                                                    route_named(fit, records, named, nullptr))))
    named = {};
  Verdict verdict = route_named(fit, records, named, trace);
  if (auto* refused = std::get_if<Refused>(&verdict))
    refused->wants_way_out =
        refused->cause != Cause::kTryAgain && refused->id != "filter" && refused->id != "class_qos";
  return verdict;
}

}  // namespace steward
