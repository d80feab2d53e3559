// Slurm reads gres.conf for a node in the cloud, and does not look for the files that it names. The
// same two calls serve here.

#include "devices.hpp"

#include <fstream>

#include "base/format.hpp"
#include "slurm.hpp"

namespace steward::simulator {
namespace {

/// For `gpu:2,gpu:a100:4(S:0,1),shard:8`. Slurm fills in what is no GPU from slurm.conf.
std::string gres_conf_for(std::string gres) {
  for (std::size_t open = 0; (open = gres.find('(')) != std::string::npos;)
    gres.erase(open, std::min(gres.find(')', open), gres.size()) - open + 1);
  std::string lines;
  std::uint64_t devices = 0;
  for (const std::string& item : split_list(gres)) {
    std::vector<std::string_view> parts = split(item, ':');
    std::erase(parts, "no_consume");
    const std::optional<std::uint64_t> given_count = parse_whole(parts.back());
    if (given_count) parts.pop_back();
    const std::uint64_t count = given_count.value_or(1);
    if (parts.empty() || !same_word(parts.front(), "gpu") || count == 0) continue;
    lines += text("Name=gpu {} File=/no/gpu[{}-{}]\n",
                  parts.size() > 1 ? text("Type={}", parts[1]) : "", devices, devices + count - 1);
    devices += count;
  }
  return lines;
}

void load_devices(node_record_t& node) {
  const config_record_t& config = *node.config_ptr;
  gres_g_node_config_load(config.cpus, node.name, node.gres_list, nullptr, nullptr);
#if STEWARD_SLURM_SINCE(25, 11)
  gres_node_config_validate(&node, config.threads, config.cores, config.tot_sockets, false,
                            nullptr);
#else
  gres_node_config_validate(node.name, config.gres, &node.gres, &node.gres_list, config.threads,
                            config.cores, config.tot_sockets, false, nullptr);
#endif
}

}  // namespace

void make_up_devices() {
  const slurmctld_lock_t locks{READ_LOCK, WRITE_LOCK, WRITE_LOCK, NO_LOCK, NO_LOCK};
  lock_slurmctld(locks);
  for (int i = 0; node_record_t* node = next_node(&i); ++i) {
    const std::string lines = gres_conf_for(std::string(view(node->config_ptr->gres)));
    if (lines.empty()) continue;
    std::ofstream("gres.conf") << lines;
    load_devices(*node);
  }
  unlock_slurmctld(locks);
}

}  // namespace steward::simulator
