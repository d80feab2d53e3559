// The part of `steward check` that looks at the policy's dates.

#include "askers.hpp"
#include "checks.hpp"
#include "guarantee_status.hpp"
#include "report/late.hpp"
#include "review/dates.hpp"

namespace steward {

void check_dates(const Common& common, const Context& context, Findings& findings) {
  const Site& site = *context.site;
  findings.add({{}, near_dates(site, context.roster)});
  const std::vector<UnixTime>& starts = site.policy->starts;
  if (!context.live || !common.at.empty() || starts.empty() || starts.back() <= site.time) return;
  const Result<Occupancy> now =
      require_all_jobs(context).and_then([&] { return load_occupancy(context); });
  if (!now) {
    return findings.notes.push_back(
        "it is not checked whether running jobs will make a start late: " + now.error().message);
  }
  findings.add({{}, late_starts(site, context.roster, *records_of_members(context), *now)});
}

Findings check_dated_nodes(const Site& site, const Cluster& configured) {
  Findings findings;
  for (const ManagedPartition& managed : site.managed) {
    const Partition* written = configured.find_partition(managed.wanted.name);
    if (managed.is_adopted || written == nullptr || !written->nodes.intersects(managed.dated))
      continue;
    findings.warnings.push_back(
        text("partition {} has {} for good, where the policy has dates; run 'steward config'",
             written->name, printable(site.nodes().hostlist(written->nodes & managed.dated))));
  }
  return findings;
}

}  // namespace steward
