#include "report/late.hpp"

#include "limits/look_up.hpp"
#include "review/dates.hpp"
#include "review/routing_effects.hpp"
#include "site/dated_nodes.hpp"

namespace steward {
namespace {

/// "job 7, which may run until ..."
std::string describe_jobs(const std::map<JobId, UnixTime>& ends) {
  Names ids;
  UnixTime last = 0;
  for (const auto& [id, end] : ends) {
    ids.push_back(std::to_string(id));
    last = std::max(last, end);
  }
  return text("{} {}, which may run until {}", ids.size() == 1 ? "job" : "jobs", some_of(ids),
              format_moment(last));
}

void add_late_guarantees(const Site& then, const Occupancy& now, Names& lines) {
  Ledger ledger;
  ledger.bind(then.guarantees);
  Health health{then.nodes().all(), {}, {}};
  health.topology = now.health.topology;
  const std::vector<bool> waiting;
  const Scene scene{&ledger.usage(), &health, &waiting};
  const Holds when_empty(scene);
  for (const auto& [id, entry] : now.ledger.jobs()) {
    Allocation job = entry.allocation;
    job.claim = entry.matched;
    if (job.end > then.time) ledger.add(id, std::move(job));
  }
  const Holds holds(scene);
  for (GuaranteeIndex index = 0; index < then.guarantees.size(); ++index) {
    const Guarantee& guarantee = then.guarantees[index];
    const Tres missing = holds.of(index).missing() - when_empty.of(index).missing();
    std::map<JobId, UnixTime> ends;
    if (missing.empty()) continue;
    for (const auto& [id, entry] : ledger.jobs()) {
      const Allocation& job = entry.allocation;
      if (job.touches(guarantee.pool) && !job.claim.counts_for(index) &&
          !guarantee.lending.admits(job.claim))
        ends[id] = job.end;
    }
    if (ends.empty()) continue;
    lines.push_back(
        text("{}: on {} it will lack {}, because of {}", then.policy->guarantees[index].place,
             format_date(then.time, DayEdge::kStart), describe(missing), describe_jobs(ends)));
  }
}

void add_late_nodes(const Site& site, const Arrival& arrival, const Records& records,
                    const Occupancy& now, Names& lines) {
  std::map<JobId, UnixTime> ends;
  NodeSet taken;
  for (const JobInfo& running : now.jobs) {
    if (!running.is_running || running.end <= arrival.since ||
        !running.nodes.intersects(arrival.nodes))
      continue;
    Job job = running.job;
    job.user = lookup(now.users, running.uid);
    look_up_names(site, records, job);
    if (may_stay(site, arrival, job, split(running.partitions, ',').front(), running.length))
      continue;
    ends[running.id] = running.end;
    taken |= running.nodes & arrival.nodes;
  }
  if (ends.empty()) return;
  lines.push_back(text("{}: on {} it will have to wait for {}, because of {}",
                       site.owners[arrival.owner].entry->place,
                       format_date(arrival.since, DayEdge::kStart),
                       printable(site.nodes().hostlist(taken)), describe_jobs(ends)));
}

}  // namespace

Names late_starts(const Site& site, const Roster& roster, const Records& records,
                  const Occupancy& now) {
  UnixTime last_end = 0;
  for (const auto& job : now.ledger.jobs())
    last_end = std::max(last_end, job.second.allocation.end);
  Names lines;
  for (const UnixTime start : guarantee_starts(site, last_end, kMostCheckedDates))
    add_late_guarantees(*bind_moment(site.policy, site.cluster, roster, start), now, lines);
  for (const Arrival& arrival : site.arrivals) add_late_nodes(site, arrival, records, now, lines);
  return lines;
}

}  // namespace steward
