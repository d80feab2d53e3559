#include "slurm/client/blocks.hpp"

#include "slurm/glue.hpp"

namespace steward {

#if STEWARD_SLURM_SINCE(24, 5)
namespace {

/// The answer's form is private to the topology plugin, so this is `scontrol show topology`'s text.
Result<std::string> printed_topology() {
  topo_info_response_msg_t* message = nullptr;
#if STEWARD_SLURM_SINCE(25, 5)
  const int loaded = slurm_load_topo(&message, nullptr);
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
#else
  slurm_print_topo_info_msg(stream, message, nullptr, 1);
#endif
  std::fclose(stream);
  const std::unique_ptr<char, void (*)(void*)> printed(buffer, std::free);
  return std::string(buffer, size);
}

}  // namespace

Result<std::vector<NodeSet>> load_blocks(const NodeTable& nodes) {
  std::vector<NodeSet> blocks;
  if (!view(slurm_conf.topology_plugin).ends_with("block")) return blocks;
  const Result<std::string> printed = printed_topology();
  if (!printed) return failure_of(printed);
  for (const std::string_view line : split(*printed, '\n')) {
    if (!line.starts_with("BlockName=")) continue;
    for (const std::string_view word : split(line, ' ')) {
      if (!word.starts_with("Nodes=")) continue;
      NodeSet block =
          nodes.search(word.substr(word.find('=') + 1)).value_or(NodeTable::Found()).nodes;
      if (block.size() > 1) blocks.push_back(std::move(block));
    }
  }
  const auto first = [](const NodeSet& block) { return block.indexes().front(); };
  std::sort(blocks.begin(), blocks.end(), [&](auto& a, auto& b) { return first(a) < first(b); });
  return blocks;
}
#else
Result<std::vector<NodeSet>> load_blocks(const NodeTable& /*nodes*/) {
  return std::vector<NodeSet>();
}
#endif

}  // namespace steward
