#include "slurm/client/reservations.hpp"

#include <span>

#include "slurm/reservation_records.hpp"

namespace steward {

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
  }
  return states;
}

}  // namespace steward
