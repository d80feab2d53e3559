#pragma once

#include "base/slurm_syntax.hpp"
#include "model/health.hpp"
#include "model/job.hpp"
#include "model/reservation.hpp"
#include "slurm/glue.hpp"
#include "slurm/update_requests.hpp"

// slurm.conf's lines, the controller's records and the clients' messages name their fields alike.
// These templates read all three, so that the CLI and the plugins see one cluster.

namespace steward {

/// CoreSpecCount, or the cores of CpuSpecList.
template <typename Node>
std::uint64_t system_cores_of(const Node& node) {
  if (given(node.core_spec_cnt) != 0 || view(node.cpu_spec_list).empty())
    return given(node.core_spec_cnt);
  const std::size_t cpus =
      slurm_expand_hosts(text("cpu[{}]", node.cpu_spec_list)).value_or(Names()).size();
  return divide_up(cpus, node.cpus == node.cores * attributes_of(node)[builtin_named("sockets")]
                             ? 1
                             : node.threads);
}

template <typename Node>
NodeFacts facts_of(const Node& node, const char* features) {
  return {attributes_of(node), view(features),        view(node.gres),           node.cores,
          node.threads,        system_cores_of(node), given(node.mem_spec_limit)};
}

/// The longest that a job can hold its nodes. Backfill stretches a job that has a `--time-min`.
inline Minutes length_of(std::uint32_t time_limit, std::uint32_t time_min) {
  return given(time_min) != 0 ? kUnlimited : given_time(time_limit).value_or(kUnlimited);
}

/// Whether a pending job waits for nothing but nodes and its turn.
inline bool waits_for_nodes(std::uint32_t reason) {
  return reason == WAIT_NO_REASON || reason == WAIT_PRIORITY || reason == WAIT_RESOURCES ||
         reason == WAIT_NODE_NOT_AVAIL;
}

inline bool is_usable(std::uint32_t state) {
  const std::uint32_t base = state & NODE_STATE_BASE;
  const bool is_up =
      base == NODE_STATE_IDLE || base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED;
  const bool is_silent =
      (state & NODE_STATE_NO_RESPOND) != 0 &&
      (state & (NODE_STATE_POWERED_DOWN | NODE_STATE_POWERING_UP | NODE_STATE_POWERING_DOWN)) == 0;
  return is_up && !is_silent && (state & (NODE_STATE_DRAIN | NODE_STATE_FAIL)) == 0;
}

inline void add_node_state(Health& health, NodeIndex node, std::uint32_t state) {
  if (!is_usable(state)) return;
#ifdef NODE_STATE_BLOCKED
  if ((state & NODE_STATE_BLOCKED) != 0) return;  // Another job has its block to itself.
#endif
  health.usable.insert(node);
  if ((state & NODE_STATE_COMPLETING) != 0) health.completing.insert(node);
  if ((state & (NODE_STATE_COMPLETING | NODE_STATE_POWERING_DOWN | NODE_STATE_REBOOT_REQUESTED)) !=
      0) {
    health.hindered.insert(node);
  }
}

template <typename Record>
Reservation reservation_of(const Record& record, NodeSet nodes) {
  const bool confines =
      !nodes.empty() && (record.flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES)) == 0;
  return {confines ? std::optional(std::move(nodes)) : std::nullopt,
          std::string(view(record.partition))};
}

/// With TopoOptional, a tree binds only the jobs that ask for `--switches`.
inline bool is_topology_optional() {
  return xstrcasestr(slurm_conf.topology_param, "TopoOptional") != nullptr &&
         !view(slurm_conf.topology_plugin).ends_with("block");
}

/// Call it after every `add_node_state`. `cpus` has the nodes of which it takes only some cores.
template <typename Record>
void add_reservation(Health& health, const Record& reservation, NodeSet nodes,
                     const std::map<NodeIndex, std::uint64_t>& cpus, UnixTime now) {
  if (is_update_request(view(reservation.name))) return;
  const bool floats = (reservation.flags & RESERVE_FLAG_TIME_FLOAT) != 0;
  if (floats || reservation.start_time > now) {
    health.hindered |= nodes;
    health.upcoming[floats ? 0 : reservation.start_time] |= nodes;
  } else if (reservation.end_time > now) {
    for (const auto& [node, count] : cpus) {
      if (count > 0) health.reserved_cpus[node] += count;
      nodes.erase(node);
    }
    health.reserved |= nodes;
    health.usable -= nodes;
  }
}

}  // namespace steward
