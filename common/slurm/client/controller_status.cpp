#include "slurm/client/controller_status.hpp"

#include "slurm/client/privacy.hpp"
#include "slurm/glue.hpp"

namespace steward {

Result<std::optional<ControllerStatus>> load_controller_status() {
  slurm_conf_t* conf = nullptr;
  if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS)
    return fail("cannot load the controller's settings: {}", slurm_strerror(errno));
  const std::unique_ptr<slurm_conf_t, void (*)(slurm_conf_t*)> owner(conf, free_conf);
  StatusLines lines;
  for_each_in<config_plugin_params_t>(
      static_cast<SlurmList>(conf->node_features_conf), [&](const config_plugin_params_t& section) {
        for_each_in<config_key_pair_t>(section.key_pairs, [&](const config_key_pair_t& pair) {
          lines.emplace_back(view(pair.name), view(pair.value));
        });
      });
  return status_from(lines);
}

Hidden hidden_from_caller() {
  return {is_hidden(Private::kJobs), is_hidden(Private::kNodes) || is_hidden(Private::kPartitions),
          is_hidden(Private::kReservations)};
}

}  // namespace steward
