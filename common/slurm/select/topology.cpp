#include "slurm/select/topology.hpp"

#include "slurm/controller/state.hpp"

extern "C" {
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/interfaces/topology.h>
#else
#include <src/common/slurm_topology.h>
#pragma weak switch_record_cnt
#pragma weak switch_record_table
#endif
}

namespace steward {
namespace {

#if STEWARD_SLURM_SINCE(23, 11)
std::string printed_topology([[maybe_unused]] std::string name) {
  dynamic_plugin_data_t* topology = nullptr;
  char* printed = nullptr;
#if STEWARD_SLURM_SINCE(25, 5)
  topology_g_get(TOPO_DATA_TOPOLOGY_PTR, name.empty() ? nullptr : name.data(),
                 static_cast<void*>(&topology));
#elif STEWARD_SLURM_SINCE(24, 5)
  topology_g_get(TOPO_DATA_TOPOLOGY_PTR, static_cast<void*>(&topology));
#else
  topology_g_topology_get(&topology);
#endif
  if (topology == nullptr) return "";
#if STEWARD_SLURM_SINCE(25, 11)
  topology_g_topoinfo_print(topology, nullptr, nullptr, &printed);
  topology_g_topoinfo_free(topology);
#elif STEWARD_SLURM_SINCE(25, 5)
  topology_g_topology_print(topology, nullptr, nullptr, &printed);
  topology_g_topology_free(topology);
#else
  topology_g_topology_print(topology, nullptr, &printed);
  topology_g_topology_free(topology);
#endif
  std::string copy(view(printed));
  xfree(printed);
  return copy;
}
#else
std::string printed_topology(const std::string& /*name*/) {
  std::string printed;
  for (const switch_record_t& one :
       std::span(switch_record_table, static_cast<std::size_t>(switch_record_cnt)))
    printed += text("SwitchName={} Nodes={}\n", view(one.name), view(one.nodes));
  return printed;
}
#endif

}  // namespace

Topology live_topology(const Cluster& cluster) {
  return is_topology_optional() ? Topology() : topology_of(cluster, printed_topology);
}

}  // namespace steward
