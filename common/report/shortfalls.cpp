#include "report/shortfalls.hpp"

#include <set>

#include "report/occupancy.hpp"

namespace steward {
namespace {

using Reservations = std::vector<const ReservationState*>;

/// The most that hold together are those at the start of one. A repeating one counts if it ever
/// meets that one.
Reservations holding_at_start(const ReservationState& one,
                              const std::vector<ReservationState>& all) {
  Reservations holding;
  for (const ReservationState& other : all) {
    const bool repeats =
        one.period.repeats != Repeats::kNever || other.period.repeats != Repeats::kNever;
    if (&other == &one ||
        (overlap(one.period, other.period) && (repeats || other.period.start <= one.period.start)))
      holding.push_back(&other);
  }
  return holding;
}

/// For each guarantee, on a cluster that is up and idle.
std::vector<GuaranteeStatus> status_beside(const Site& site, const Reservations& reservations) {
  Health health{site.nodes().all()};
  for (const ReservationState* reservation : reservations) {
    health.reserved |=
        reservation->nodes.where([&](NodeIndex node) { return !reservation->cpus.contains(node); });
    for (const auto& [node, count] : reservation->cpus) health.reserved_cpus[node] += count;
  }
  health.usable -= health.reserved;
  std::vector<GuaranteeStatus> all =
      occupancy_of(site, {}, std::move(health), no_records(), 0).guarantees;
  for (GuaranteeStatus& status : all) {
    if (status.is_audit) status.lacking = {};
  }
  return all;
}

}  // namespace

Names shortfalls(const Site& site, std::vector<ReservationState> reservations,
                 const std::optional<std::string>& culprit) {
  NodeSet pools;
  for (GuaranteeIndex index = 0; index < site.guarantees.size(); ++index)
    pools |= site.guarantees[index].pool;
  std::erase_if(reservations,
                [&](const ReservationState& one) { return !one.nodes.intersects(pools); });
  Names lines;
  std::set<Reservations> seen;
  for (const ReservationState& one : reservations) {
    const Reservations holding = holding_at_start(one, reservations);
    Reservations blameless = culprit ? holding : Reservations();
    const bool has_culprit =
        std::erase_if(blameless, [&](const auto* other) { return other->name == culprit; }) != 0;
    if ((culprit && !has_culprit) || !seen.insert(holding).second) continue;
    const std::vector<GuaranteeStatus> with = status_beside(site, holding);
    const std::vector<GuaranteeStatus> without = status_beside(site, blameless);
    for (GuaranteeIndex index = 0; index < with.size(); ++index) {
      if (without[index].lacking.covers(with[index].lacking)) continue;
      Names names;
      for (const ReservationState* other : holding) {
        if (other->nodes.intersects(site.guarantees[index].pool) || holding.size() == 1)
          names.push_back(other->name.empty() ? "(this one)" : other->name);
      }
      add_once(lines, text("guarantee {} cannot be kept during reservation{} {}: it is short of {}",
                           with[index].name, names.size() == 1 ? "" : "s",
                           printable(join(names, " and ")), describe(with[index].lacking)));
    }
  }
  return lines;
}

}  // namespace steward
