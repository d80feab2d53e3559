// The guarantee table of `steward status`.

#include "occupancy.hpp"

namespace steward {

Json guarantee_rows(const Site& site, const Occupancy& now) {
  Json rows = Json::array();
  for (Holder holder = 0; holder < site.guarantees.size(); ++holder) {
    const Guarantee& guarantee = site.guarantees[holder];
    const Holding& holding = now.holdings->of(holder);
    const std::size_t lacking = holding.unmet - holding.held.size() - holding.lent.size();
    rows.push_back(
        {{"guarantee", site.policy->guarantees[holder].name},
         {"count", guarantee.count},
         {"in_use", (now.ledger.alone(holder) & guarantee.pool).size()},
         {"held", holding.held.size()},
         {"lent", holding.lent.size()},
         {"short", lacking},
         {"waiting", now.waiting_jobs[holder]},
         {"max_wait",
          lacking > 0 ? Json() : Json(format_time(guarantee.lend_up_to.value_or(Minutes(0))))},
         {"held_nodes", site.nodes().hostlist(holding.held)}});
  }
  return rows;
}

Names guarantee_columns() {
  return {"guarantee", "count",   "in_use",   "held",      "lent",
          "short",     "waiting", "max_wait", "held_nodes"};
}

}  // namespace steward
