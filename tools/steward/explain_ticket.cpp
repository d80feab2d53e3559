#include "explain_ticket.hpp"

#include "site/dated_nodes.hpp"
#include "slurm/client/limits.hpp"

namespace steward {
namespace {

Json moment(std::optional<UnixTime> time) { return time ? Json(format_moment(*time)) : Json(); }

Result<std::vector<Limit>> limits_on(const Site& site, const QueuedJob& queued, const Job& job) {
  Names qos = split_list(job.qos);
  for (const std::string& name : queued.partitions) {
    if (const Partition* partition = site.cluster->find_partition(name))
      add_once(qos, partition->qos);
  }
  return load_limits(*job.user, job.account, queued.partitions, qos);
}

void add_arrivals(const Site& site, const QueuedJob& queued, const Job& job, Surroundings& around) {
  std::vector<const Arrival*> all;
  for (const std::string& name : queued.partitions) {
    const Partition* partition = site.cluster->find_partition(name);
    if (partition == nullptr || site.policy->audit) continue;
    for (const Arrival* arrival : arrivals_in_the_way(
             site, job, *partition, job.time_limit.value_or(kUnlimited), around.now))
      add_once(all, arrival);
  }
  for (const Arrival* arrival : all) {
    if (arrival->nodes.intersects(around.suitable))
      around.arrivals.push_back({site.owners[arrival->owner].entry->name,
                                 arrival->nodes & around.suitable,
                                 {arrival->since, kNever}});
  }
}

Result<void> look_around(const Context& context, const QueuedJob& queued, const Job& job,
                         const Occupancy* now, Surroundings& around) {
  if (is_limit_reason(queued.state.reason)) {
    auto limits = limits_on(*context.site, queued, job);
    if (!limits) return failure_of(limits);
    around.limits = std::move(*limits);
  }
  add_arrivals(*context.site, queued, job, around);
  if (!context.live) return {};
  around.down = context.live->down;
  for (const ReservationInfo& reservation : context.live->reservations) {
    around.reservations.push_back({reservation.name,
                                   reservation.nodes,
                                   {reservation.start, reservation.end},
                                   has(split_list(job.reservation_name), reservation.name)});
  }
  if (now == nullptr)
    return load_busy_nodes(context.site->nodes()).map([&](NodeSet busy) {
      around.busy = std::move(busy);
    });
  for (const JobInfo& other : now->jobs) {
    if (!other.is_running || !other.nodes.intersects(around.suitable)) continue;
    around.busy |= other.nodes;
    around.jobs.push_back({"", other.nodes, {around.now, other.end}});
  }
  return {};
}

}  // namespace

Result<Json> ticket_json(const Context& context, const std::string& name, const QueuedJob& queued,
                         const Job& job, const NodeSet& suitable, const NodeSet& held,
                         const Occupancy* now) {
  const QueueState& state = queued.state;
  Surroundings around{.now = std::time(nullptr),
                      .length = job.time_min.value_or(job.time_limit.value_or(kUnlimited)),
                      .nodes_needed = std::max<std::size_t>(1, job.resources.min_nodes),
                      .suitable = suitable,
                      .held = held,
                      .is_capped = now != nullptr && now->is_capped(queued.id),
                      .hides_jobs = context.hidden.jobs,
                      .hides_nodes = context.hidden.nodes};
  if (state.is_pending) {
    if (const auto seen = look_around(context, queued, job, now, around); !seen)
      return failure_of(seen);
  }
  const Ticket ticket = ticket_for(name, state, context.site->nodes(), around);
  Json answer{{"job", name},
              {"state", state.state},
              {"reason", state.reason == "None" && !state.is_pending ? Json() : Json(state.reason)},
              {"meaning", ticket.meaning},
              {"blockers", Json::array()},
              {"expected_start", moment(ticket.expected_start)},
              {"expected_nodes", or_null(state.is_pending ? state.planned_nodes : "")}};
  for (const Blocker& blocker : ticket.blockers) {
    answer["blockers"].push_back(
        {{"kind", blocker.kind}, {"detail", blocker.detail}, {"until", moment(blocker.until)}});
  }
  return answer;
}

void print_ticket(const Json& answer) {
  const auto word = [&](const char* key) { return answer[key].get<std::string>(); };
  print_labelled("state", answer["reason"].is_null()
                              ? word("state")
                              : text("{} ({})", word("state"), word("reason")));
  print_labelled(word("state") == "PENDING" ? "because" : "meaning", word("meaning"));
  for (const Json& blocker : answer["blockers"]) {
    std::string kind = blocker["kind"].get<std::string>();
    std::replace(kind.begin(), kind.end(), '_', ' ');
    print_labelled("blocked by", text("{}: {}", kind, blocker["detail"].get<std::string>()));
  }
  if (word("state") == "PENDING") {
    print_labelled("expected start",
                   answer["expected_start"].is_null() ? "Slurm has no estimate"
                   : answer["expected_nodes"].is_null()
                       ? word("expected_start")
                       : text("{}, on {}", word("expected_start"), word("expected_nodes")));
  }
  print_line("");
}

}  // namespace steward
