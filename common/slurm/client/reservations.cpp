#include "slurm/client/reservations.hpp"

#include <span>

#include "slurm/reservation_records.hpp"

namespace steward {

std::map<NodeIndex, std::uint64_t> reserved_cpus(const reserve_info_t& info,
                                                 const NodeTable& table) {
  std::map<NodeIndex, std::uint64_t> cpus;
  for (const resv_core_spec_t& cores : std::span(info.core_spec, info.core_spec_cnt)) {
    const std::optional<NodeIndex> node = table.find(view(cores.node_name));
    if (!node) continue;
    const NodeKind& kind = table.kind_of(*node);
    const std::uint64_t count = numbers_in(view(cores.core_id)).size();
    if (count < kind.sockets * kind.cores_per_socket) cpus[*node] = count * kind.cpus_per_core;
  }
  return cpus;
}

Result<std::vector<ReservationState>> load_reservation_states(const NodeTable& table) {
  reserve_info_msg_t* message = nullptr;
  if (slurm_load_reservations(0, &message) != SLURM_SUCCESS)
    return fail("cannot load the reservations: {}", slurm_strerror(errno));
  const std::unique_ptr<reserve_info_msg_t, void (*)(reserve_info_msg_t*)> owner(
      message, slurm_free_reservation_info_msg);
  std::vector<ReservationState> states;
  for (const reserve_info_t& info : std::span(message->reservation_array, message->record_count)) {
    NodeSet nodes;
    if (!view(info.node_list).empty())
      nodes = table.search(info.node_list).value_or(NodeTable::Found()).nodes;
    states.push_back(reservation_state_of(info, nodes, info.core_spec_cnt == 0));
    states.back().cpus = reserved_cpus(info, table);
  }
  return states;
}

}  // namespace steward
