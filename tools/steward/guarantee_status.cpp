// The guarantee table of `steward status`: a row for each resource of each guarantee.

#include "guarantee_status.hpp"

#include "slurm/client/accounts.hpp"
#include "slurm/client/topology.hpp"

namespace steward {

Result<Occupancy> load_occupancy(const Context& context) {
  const Site& site = *context.site;
  auto jobs = load_jobs(site.nodes());
  if (!jobs) return failure_of(jobs);
  Health health = context.live->health;
  if (!site.policy->guarantees.empty()) {
    Result<Topology> topology = load_topology(*site.cluster);
    if (!topology) return failure_of(topology);
    health.topology = std::move(*topology);
  }
  const Holders& holders = *site.holders;
  const ClusterSettings& settings = site.cluster->settings();
  const bool needs_parents = settings.has_account_tree && holders.members.names_any(kByAccount);
  const bool needs_qos = !holders.borrowers.empty();
  const auto records = needs_parents || needs_qos
                           ? load_records(*context.live, needs_parents ? "" : "root")
                           : std::make_unique<Records>();
  return occupancy_of(site, std::move(*jobs), std::move(health), *records, std::time(nullptr));
}

std::vector<std::pair<std::string, Resource>> resources_in(const Tres& amount, const char* memory) {
  std::vector<std::pair<std::string, Resource>> all;
  amount.for_each([&](Resource kind, std::uint64_t /*count*/) {
    all.emplace_back(kind == kMem         ? memory
                     : kind.is_gpu_type() ? text("gpus:{}", kind.type())
                                          : text("{}s", kind.name()),
                     kind);
  });
  return all;
}

Json guarantee_rows(const Site& site, const Occupancy& now) {
  Json rows = Json::array();
  for (const GuaranteeStatus& status : now.guarantees) {
    for (const auto& [unit, kind] : resources_in(status.amount, "mem_mib")) {
      rows.push_back(
          {{"guarantee", status.name},
           {"count", status.amount[kind]},
           {"in_use", status.in_use[kind]},
           {"held", status.held[kind]},
           {"lent", status.lent[kind]},
           {"short", status.lacking[kind]},
           {"waiting", status.waiting_jobs},
           {"max_wait", status.max_wait ? Json(format_seconds(*status.max_wait)) : Json()},
           {"held_nodes", site.nodes().hostlist(status.held_nodes)},
           {"unit", unit},
           {"mode", status.is_audit || site.policy->audit ? "audit" : "enforce"}});
    }
  }
  return rows;
}

Names guarantee_columns() {
  return {"guarantee", "count",    "in_use",     "held", "lent", "short",
          "waiting",   "max_wait", "held_nodes", "unit", "mode"};
}

}  // namespace steward
