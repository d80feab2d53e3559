#include "placement/reservation_nodes.hpp"

#include "model/matching.hpp"
#include "placement/ordering.hpp"

namespace steward {
namespace {

void add_nodes(NodeSet& nodes, const RunningJob& job) {
  for (const NodeIndex node : job.nodes) nodes.insert(node);
}

/// The filter's counts, and `extra` nodes from `rest`.
Matching matching_of(const Filter& filter, const NodeSet& rest, std::size_t extra) {
  std::vector<Matching::Demand> demands;
  demands.reserve(filter.counts.size() + 1);
  for (const auto& [nodes, count] : filter.counts) demands.push_back({&nodes, count});
  demands.push_back({&rest, extra});
  return {demands, Matching::From::kFront};
}

/// As in Slurm, the nodes beyond the sum of the counts may be any.
std::optional<NodeSet> pick_counted(const Catalog& catalog, const Filter& filter, std::size_t count,
                                    const std::vector<NodeSet>& choices) {
  if (count < filter.counted_nodes) return std::nullopt;
  const NodeSet& rest = filter.has_brackets ? catalog.nodes().all() : filter.nodes;
  Matching possible = matching_of(filter, rest, count - filter.counted_nodes);
  Matching best = possible;
  for (const NodeSet& nodes : choices) possible.offer(nodes - possible.taken());
  if (possible.missing() > 0) return std::nullopt;
  NodeSet offered;
  for (const NodeSet& nodes : choices) {
    for (const NodeIndex node : in_order(catalog, filter, nodes - offered, nodes.size())) {
      if (best.missing() > 0) best.offer({node});
    }
    offered |= nodes;
  }
  return best.taken();
}

}  // namespace

Availability availability_for(const ReservationState& reservation, const NodeUse& use,
                              const NodeSet& all) {
  Obstacles every;
  every.down = use.down;
  // Only Slurm knows which cores are free on a node that is partly taken.
  if (reservation.has_whole_nodes) {
    for (const ReservationState& other : use.reservations) {
      if (other.name != reservation.name && overlap(reservation.period, other.period))
        every.reserved |= other.nodes;
    }
    every.reserved -= reservation.nodes;
    for (const RunningJob& job : use.jobs) {
      const bool is_own = !reservation.name.empty() && job.reservation == reservation.name;
      if (!is_own && job.end > reservation.period.start) add_nodes(every.busy, job);
    }
  }
  Obstacles binding = every;
  if (reservation.is_maintenance) binding.down = {};
  if (reservation.is_maintenance || reservation.may_overlap) binding.reserved = {};
  if (reservation.ignores_jobs) binding.busy = {};
  return {binding, without(all, every), without(all, binding)};
}

bool satisfies(const NodeSet& nodes, const Filter& filter) {
  if (filter.counts.empty()) return filter.nodes.includes(nodes);
  Matching matching = matching_of(filter, nodes, 0);
  matching.offer(nodes);
  return matching.missing() == 0;
}

std::optional<NodeSet> pick_nodes(const Catalog& catalog, const Filter& filter, std::size_t count,
                                  const std::vector<NodeSet>& choices) {
  if (!filter.counts.empty()) return pick_counted(catalog, filter, count, choices);
  NodeSet picked;
  for (const NodeSet& nodes : choices) {
    const std::size_t missing = count - picked.size();
    if (missing == 0) break;
    for (const NodeIndex node : in_order(catalog, filter, (nodes & filter.nodes) - picked, missing))
      picked.insert(node);
  }
  return picked.size() == count ? std::optional(std::move(picked)) : std::nullopt;
}

bool follows_its_filter(const ReservationState& reservation, UnixTime now) {
  return reservation.has_whole_nodes && !reservation.is_listed && !reservation.is_static &&
         reservation.period.start > now;
}

std::optional<NodeSet> mended_nodes(const Catalog& catalog, const Filter& filter,
                                    const ReservationState& reservation, std::size_t count,
                                    const NodeSet& partition, const NodeSet& preferred,
                                    const Availability& availability) {
  // Slurm replaces a node that is down by itself, but refuses any update while one is busy.
  return pick_nodes(
      catalog, filter, count,
      {reservation.nodes - availability.binding.busy, partition & preferred & availability.free,
       partition & availability.free, partition & availability.allowed});
}

NodeSet nodes_in_use(const ReservationState& reservation, const std::vector<RunningJob>& jobs) {
  NodeSet used;
  for (const RunningJob& job : jobs) {
    if (job.reservation == reservation.name) add_nodes(used, job);
  }
  return used & reservation.nodes;
}

std::optional<std::string> jobs_left_outside(const NodeTable& table,
                                             const ReservationState& reservation,
                                             const std::vector<RunningJob>& jobs,
                                             const NodeSet& new_nodes) {
  const NodeSet lost = nodes_in_use(reservation, jobs) - new_nodes;
  if (lost.empty()) return std::nullopt;
  const auto is_lost = [&](NodeIndex node) { return lost.contains(node); };
  Names ids;
  for (const RunningJob& job : jobs) {
    if (job.reservation == reservation.name && std::ranges::any_of(job.nodes, is_lost))
      ids.push_back(std::to_string(job.id));
  }
  const bool is_one = ids.size() == 1;
  return text("{} {} {} running on {}, which the reservation would lose; try again when {} ended",
              is_one ? "job" : "jobs", printable(join(ids)), is_one ? "is" : "are",
              printable(table.hostlist(lost)), is_one ? "it has" : "they have");
}

std::string describe_stranded(const Names& jobs) {
  return text(
      "pending {} {} cannot run on the new nodes; change the partition, node count or node list "
      "with scontrol update job",
      jobs.size() == 1 ? "job" : "jobs", printable(join(jobs)));
}

}  // namespace steward
