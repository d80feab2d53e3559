#pragma once

#include "model/health.hpp"
#include "slurm/glue.hpp"

// What jobs can have of a node, from the controller's records and the clients' messages alike.

namespace steward {

inline bool is_memory_counted(const slurm_conf_t& conf) {
#ifdef CR_MEMORY
  return (conf.select_type_param & CR_MEMORY) != 0;
#else
  return (conf.select_type_param & SELECT_MEMORY) != 0;
#endif
}

template <typename Node>
void add_specialized(Health& health, NodeIndex index, const Node& node) {
  const bool has_cores = node.cpus_efctv != 0 && node.cpus_efctv < node.cpus;
  const Tres amount{.cpus = has_cores ? std::uint64_t{node.cpus} - node.cpus_efctv : 0,
                    .memory = given(node.mem_spec_limit)};
  if (amount.empty()) return;
  health.specialized.resize(std::max<std::size_t>(health.specialized.size(), index + 1));
  health.specialized[index] = amount;
}

}  // namespace steward
