// The guarantee table of `steward status`: a row for each resource of each guarantee.

#include "occupancy.hpp"

namespace steward {

Json guarantee_rows(const Site& site, const Occupancy& now) {
  using Resource = std::pair<const char*, Tres::Kind>;
  constexpr std::array kResources{Resource{"nodes", &Tres::nodes}, Resource{"cpus", &Tres::cpus},
                                  Resource{"gpus", &Tres::gpus},
                                  Resource{"mem_mib", &Tres::memory}};
  Json rows = Json::array();
  for (const GuaranteeStatus& status : now.guarantees) {
    for (const auto& [unit, kind] : kResources) {
      if (status.amount.*kind == 0) continue;
      rows.push_back(
          {{"guarantee", status.name},
           {"count", status.amount.*kind},
           {"in_use", status.in_use.*kind},
           {"held", status.held.*kind},
           {"lent", status.lent.*kind},
           {"short", status.lacking.*kind},
           {"waiting", status.waiting_jobs},
           {"max_wait", status.max_wait ? Json(format_seconds(*status.max_wait)) : Json()},
           {"held_nodes", site.nodes().hostlist(status.held_nodes)},
           {"unit", unit}});
    }
  }
  return rows;
}

Names guarantee_columns() {
  return {"guarantee", "count",   "in_use",   "held",       "lent",
          "short",     "waiting", "max_wait", "held_nodes", "unit"};
}

}  // namespace steward
