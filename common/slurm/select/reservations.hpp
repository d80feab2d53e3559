#pragma once

#include "slurm/select/stock.hpp"

// Picks a filtered reservation's nodes in the filter's order, and all of them or none.
// Slurm has already taken out the nodes that are not free for its time. Node write lock.

namespace steward {

/// From 23.11, a reservation is a job with id 0.
int pick_for_reservation(const JobTest& test);

#if !STEWARD_SLURM_SINCE(23, 11)
bitstr_t* pick_for_reservation(resv_desc_msg_t& request, std::uint32_t count, bitstr_t* nodes,
                               bitstr_t** cores);
#endif

}  // namespace steward
