// Finds reservations whose nodes do not match their filter, or that leave a guarantee short.

#include "checks.hpp"

#include "placement/reservation_nodes.hpp"
#include "report/shortfalls.hpp"
#include "slurm/client/reservations.hpp"
#include "slurm/update_requests.hpp"

namespace steward {
namespace {

std::string describe_mismatch(const Site& site, const NodeSet& nodes, const Filter& filter) {
  if (filter.counts.empty())
    return text("which {} do not match", printable(site.nodes().hostlist(nodes - filter.nodes)));
  for (const auto& [matching, count] : filter.counts) {
    const std::size_t found = (nodes & matching).size();
    if (found < count) return text("but {} for a count of {}", counted(found, "node"), count);
  }
  return "but too few nodes to give each count its own";
}

}  // namespace

void check_reservations(const Site& site, Findings& findings) {
  Result<std::vector<ReservationState>> all = load_reservation_states(site.nodes());
  if (!all) return findings.errors.push_back(all.error().message);
  std::erase_if(*all, [](const ReservationState& one) { return is_update_request(one.name); });
  for (const ReservationState& reservation : *all) {
    if (!is_meant_as_filter(site.catalog, reservation.features)) continue;
    const auto filter =
        evaluate_filter(site.catalog, reservation.features, FilterUse::kReservation);
    const std::string subject = text("reservation {} has Features={}", printable(reservation.name),
                                     printable(reservation.features));
    const bool is_emptied = reservation.is_listed && reservation.nodes.empty();
    const char* remedy = "it holds no node, so delete it and make it again";
    if (!filter) {
      findings.errors.push_back(text("{}: {}{}", subject, filter.error().message,
                                     is_emptied ? text("; {}", remedy) : ""));
    } else if (is_emptied) {
      findings.errors.push_back(text("{}, which no node of its list matched; {}", subject, remedy));
    } else if (!satisfies(reservation.nodes, *filter)) {
      findings.errors.push_back(text("{}, {}; steward reserve --update picks its nodes again",
                                     subject, describe_mismatch(site, reservation.nodes, *filter)));
    }
  }
  findings.add({.warnings = shortfalls(site, std::move(*all))});
}

}  // namespace steward
