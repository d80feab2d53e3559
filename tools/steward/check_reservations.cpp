// Finds reservations whose nodes do not match their filter.

#include "checks.hpp"

#include "lang/filter.hpp"

namespace steward {

void check_reservations(const Site& site, const LiveCluster& live, Findings& findings) {
  for (const ReservationInfo& reservation : live.reservations) {
    if (!uses_steward_terms(site.catalog, reservation.features)) continue;
    const auto filter =
        evaluate_filter(site.catalog, reservation.features, FilterUse::kReservation);
    const std::string subject = text("reservation {} has Features={}", printable(reservation.name),
                                     printable(reservation.features));
    if (!filter) {
      findings.errors.push_back(text("{}: {}", subject, filter.error().message));
    } else if (const NodeSet strays = reservation.nodes - filter->nodes;
               !strays.empty() && filter->counts.empty()) {
      findings.errors.push_back(
          text("{}, which {} do not match", subject, printable(site.nodes().hostlist(strays))));
    } else {
      for (const auto& [nodes, count] : filter->counts) {
        const std::size_t found = (reservation.nodes & nodes).size();
        if (found < count)
          findings.errors.push_back(
              text("{}, but {} for a count of {}", subject, counted(found, "node"), count));
      }
    }
  }
}

}  // namespace steward
