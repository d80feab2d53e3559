#pragma once

// The parts of Slurm's private headers that only the simulator needs. Include this last.

#include "slurm/glue.hpp"

// clang-format off
extern "C" {
#include <src/common/proc_args.h>
#include <src/common/slurm_protocol_api.h>
#include <src/common/slurm_protocol_pack.h>
#include <src/common/slurmdb_defs.h>
#include <src/common/slurmdbd_pack.h>
#include <src/slurmctld/acct_policy.h>
#include <src/slurmctld/agent.h>
#include <src/slurmctld/proc_req.h>
#include <src/slurmctld/reservation.h>
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/interfaces/gres.h>
#else
#include <src/common/gres.h>
#endif
}
// clang-format on

namespace steward::simulator {

/// Zeroed, for Slurm to free.
template <typename Record>
Record& slurm_new() {
  return *static_cast<Record*>(xmalloc(sizeof(Record)));
}

}  // namespace steward::simulator
