#pragma once

#include "slurm/select/stock.hpp"

// Slurm has no way to exclude a GPU before 23.11. So cons_tres gets a copy of the node's GRES in
// which it looks allocated. Node read lock.

namespace steward {

struct HiddenGpus {
  OwnedList gres;  ///< Null if nothing is hidden.
  /// For each hidden GPU that gres.conf binds to cores, those. They belong to `gres`.
  std::vector<bitstr_t*> cores;
};

/// Leaves at most so many of the GPUs that nobody has all or a shard of: in all and,
/// if the guarantees go `by_type`, of each type.
HiddenGpus hide_gpus(SlurmList gres, const Tres& most, bool by_type);

/// Before 26.05, a copy of a node's GRES forgets that its shards and its GPUs are the same devices.
void link_shards_to_gpus(SlurmList gres);

}  // namespace steward
