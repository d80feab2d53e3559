#include "simulate/past_events.hpp"

namespace steward {
namespace {

using Kind = ClusterEvent::Kind;

constexpr const char* kPlace = "slurmdbd";
/// Jobs keep clear of a reservation for as long beforehand as they may run.
constexpr UnixTime kLongestForesight = UnixTime{60} * 86400;

}  // namespace

PastEvents::PastEvents(const History& history, const NodeTable& nodes, UnixTime first, Names& notes)
    : history_(history), nodes_(nodes), first_(first), notes_(notes) {
  const auto all = read_reservations(history, {first, std::time(nullptr) + kLongestForesight});
  if (!all)
    notes.emplace_back(
        "Reservations are left out, since PrivateData shows them to operators only.");
  Names partial;
  for (PastReservation past : all.value_or(std::vector<PastReservation>())) {
    const NodeSet known = nodes.search(past.nodes).value_or(NodeTable::Found()).nodes;
    std::uint64_t cpus = 0;
    known.for_each([&](NodeIndex node) { cpus += nodes.kind_of(node).capacity[kCpu]; });
    if (known.empty() || past.cpus < cpus) {
      add_once(partial, printable(past.name));
      continue;
    }
    past.nodes = nodes.hostlist(known);
    // Each change of a reservation begins a new record, and so does each day of a daily one.
    std::vector<Booking>& same = bookings_[past.name];
    if (!same.empty() && same.back().past.span.end + 1 >= past.span.start) {
      same.back().past.span.end = past.span.end;
    } else {
      same.push_back(
          {past, same.empty() ? past.name : text("{}.{}", past.name, same.size() + 1), {"root"}});
    }
  }
  if (!partial.empty())
    notes.push_back(
        text("Left out, since the database does not tell which cores or licences they had: the "
             "reservations {}.",
             printable(join(partial, ", "), 400)));
}

std::string PastEvents::admit(std::string_view reservation, UnixTime time,
                              const std::string& user) {
  const auto same = bookings_.find(reservation);
  if (same == bookings_.end()) return std::string(reservation);
  const auto then = std::ranges::find_if(
      same->second, [&](const Booking& one) { return time < one.past.span.end; });
  if (then == same->second.end()) return text("{}.0", reservation);
  add_once(then->users, user);
  return then->name;
}

void PastEvents::add_outages(UnixTime end, std::vector<ClusterEvent>& events) {
  NodeEvents past = read_node_events(history_, {first_, end});
  if (!past.are_known)
    notes_.emplace_back("Outages are left out, since PrivateData shows them to operators only.");
  const PastNodes then(nodes_, past, {});
  NodeSet new_nodes;
  NodeSet gone;
  for (UnixTime time = first_; time < end; time = then.next_change(time)) {
    const NodeSet absent = nodes_.all() - then.present_at(time);
    if (!absent.empty())
      past.outages.push_back(
          {NodeOutage::Kind::kDown, nodes_.hostlist(absent), {time, then.next_change(time)}});
    new_nodes |= absent;
    gone |= then.present_at(time) - nodes_.all();
  }
  if (!new_nodes.empty())
    notes_.push_back(text("On both sides, down for as long as the cluster did not have them: {}.",
                          printable(nodes_.hostlist(new_nodes))));
  if (!gone.empty())
    notes_.push_back(text("Missing on both sides, since slurm.conf no longer has them: {}.",
                          printable(then.table()->hostlist(gone))));
  std::map<std::pair<UnixTime, Kind>, NodeSet> changes;
  for (const NodeOutage& outage : past.outages) {
    if (outage.kind != NodeOutage::Kind::kFuture && outage.span.end > first_)
      changes[{std::max(outage.span.start, first_),
               outage.kind == NodeOutage::Kind::kDown ? Kind::kDown : Kind::kDrain}] |=
          then.named(outage.nodes) & nodes_.all();
  }
  const PastNodes merged(nodes_, past, {});
  nodes_.all().for_each([&](NodeIndex node) {
    for (const TimeSpan& span : merged.downtime_of(node)) {
      if (span.end > first_ && span.end != kNever) changes[{span.end, Kind::kResume}].insert(node);
    }
  });
  for (const auto& [when, nodes] : changes) {
    if (!nodes.empty()) events.push_back({kPlace, when.first, when.second, nodes_.hostlist(nodes)});
  }
}

std::vector<ClusterEvent> PastEvents::until(UnixTime end) {
  std::vector<ClusterEvent> events;
  for (const auto& same : bookings_) {
    for (const auto& [past, name, users] : same.second) {
      if (past.span.start >= end) continue;
      const std::string flags = text("OVERLAP,IGNORE_JOBS{}{}", past.is_maintenance ? ",MAINT" : "",
                                     past.is_flexible ? ",FLEX" : "");
      events.push_back(
          {kPlace,
           first_,
           Kind::kReserve,
           name,
           {past.span.start,
            past.span.end,
            {{"name", name}, {"nodes", past.nodes}, {"users", join(users)}, {"flags", flags}}}});
    }
  }
  add_outages(std::min<UnixTime>(end, std::time(nullptr) + 1), events);
  return events;
}

}  // namespace steward
