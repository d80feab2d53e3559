#include "commands.hpp"
#include "occupancy.hpp"

namespace steward {
namespace {

Json owner_rows(const Site& site, const Health& health, const Occupancy& now) {
  NodeSet by_members;
  std::vector<std::size_t> waiting(site.owners.size());
  ByName<NodeSet> affiliated;
  for (const JobInfo& job : now.jobs) {
    if (job.is_running) {
      const auto [nodes, is_new] = affiliated.try_emplace(text("{} {}", job.uid, job.job.account));
      if (is_new)
        nodes->second =
            site.affiliated_nodes(site.memberships(lookup(now.users, job.uid), job.job.account));
      by_members |= job.nodes & nodes->second;
    } else if (job.waits_for_nodes) {
      for (const Membership& membership :
           site.memberships(lookup(now.users, job.uid), job.job.account))
        ++waiting[membership.owner];
    }
  }
  Json rows = Json::array();
  for (const Owner& owner : site.owners) {
    const NodeSet busy = owner.nodes & now.ledger.busy();
    rows.push_back({{"owner", owner.entry->name},
                    {"count", owner.nodes.size()},
                    {"in_use", (busy & by_members).size()},
                    {"guests", (busy - by_members).size()},
                    {"idle", ((owner.nodes & health.usable) - busy).size()},
                    {"waiting", waiting[rows.size()]},
                    {"nodes", site.nodes().hostlist(owner.nodes)}});
  }
  return rows;
}

Result<int> run_status(const Common& common) {
  const Result<Context> context = load_sound_context(common, Source::kController);
  if (!context) return failure_of(context);
  const Result<Occupancy> now = load_occupancy(*context);
  if (!now) return failure_of(now);
  const Json owners = owner_rows(*context->site, context->live->health, *now);
  const Json guarantees = guarantee_rows(*context->site, *now);
  if (common.style.json) {
    print_json(
        {{"audit", context->site->policy->audit}, {"owners", owners}, {"guarantees", guarantees}});
    return EXIT_SUCCESS;
  }
  if (context->site->policy->audit)
    print_error("the policy is an audit, so no node is really held");
  if (owners.empty() && guarantees.empty())
    print_error("the policy has no owners and no guarantees");
  if (!owners.empty())
    print_table(common.style, {"owner", "count", "in_use", "guests", "idle", "waiting", "nodes"},
                owners);
  if (!owners.empty() && !guarantees.empty()) print_line("");
  if (!guarantees.empty()) {
    print_table(common.style, guarantee_columns(), guarantees);
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command status_command() {
  return {"status", "Show owners and guarantees as they stand", {}, run_status};
}

}  // namespace steward
