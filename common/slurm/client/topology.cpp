#include "slurm/client/topology.hpp"

#include "slurm/records.hpp"

namespace steward {

namespace {

/// The answer's form is private to the topology plugin, so this is `scontrol show topology`'s text.
Result<std::string> printed_topology([[maybe_unused]] const std::string& name) {
  topo_info_response_msg_t* message = nullptr;
#if STEWARD_SLURM_SINCE(25, 5)
  const int loaded = slurm_load_topo(&message, name.empty() ? nullptr : std::string(name).data());
#else
  const int loaded = slurm_load_topo(&message);
#endif
  if (loaded != SLURM_SUCCESS) return fail("cannot load the topology: {}", slurm_strerror(errno));
  const std::unique_ptr<topo_info_response_msg_t, void (*)(topo_info_response_msg_t*)> owner(
      message, slurm_free_topo_info_msg);
  char* buffer = nullptr;
  std::size_t size = 0;
  FILE* stream = open_memstream(&buffer, &size);
  if (stream == nullptr) return fail("cannot load the topology: out of memory");
#if STEWARD_SLURM_SINCE(25, 5)
  slurm_print_topo_info_msg(stream, message, nullptr, nullptr, 1);
#elif STEWARD_SLURM_SINCE(23, 11)
  slurm_print_topo_info_msg(stream, message, nullptr, 1);
#else
  if (message->record_count > 0) slurm_print_topo_info_msg(stream, message, 1);
#endif
  std::fclose(stream);
  const std::unique_ptr<char, void (*)(void*)> printed(buffer, std::free);
  return std::string(buffer, size);
}

}  // namespace

Result<Topology> load_topology(const Cluster& cluster) {
  Result<Topology> topology;
  if (is_topology_optional()) return topology;
  Topology found = topology_of(cluster, [&](const std::string& name) {
    Result<std::string> printed = printed_topology(name);
    if (!printed) topology = failure_of(printed);
    return printed.value_or("");
  });
  if (topology) topology = std::move(found);
  return topology;
}

}  // namespace steward
