// Finds reservations whose nodes do not match their filter.

#include "checks.hpp"

#include "placement/reservation_nodes.hpp"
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

void check_reservations(const Site& site, const LiveCluster& live, Findings& findings) {
  for (const ReservationInfo& reservation : live.reservations) {
    if (is_update_request(reservation.name) ||
        !uses_steward_terms(site.catalog, reservation.features))
      continue;
    const auto filter =
        evaluate_filter(site.catalog, reservation.features, FilterUse::kReservation);
    const std::string subject = text("reservation {} has Features={}", printable(reservation.name),
                                     printable(reservation.features));
    if (!filter) {
      findings.errors.push_back(text("{}: {}", subject, filter.error().message));
    } else if (!satisfies(reservation.nodes, *filter)) {
      findings.errors.push_back(text("{}, {}; steward reserve --update picks its nodes again",
                                     subject, describe_mismatch(site, reservation.nodes, *filter)));
    }
  }
}

}  // namespace steward
