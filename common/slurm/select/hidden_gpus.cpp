#include "slurm/select/hidden_gpus.hpp"

// clang-format off
#define operator operator_field  // NOLINT(readability-identifier-naming)
extern "C" {
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/interfaces/gres.h>
#else
#include <src/common/gres.h>
#endif
}
#undef operator
// clang-format on

namespace steward {
namespace {

struct Devices {
  gres_state_t* gpus = nullptr;
  gres_state_t* shards = nullptr;  ///< Or MPS.
};

Devices devices_in(SlurmList gres) {
  Devices found;
  for_each_in<gres_state_t>(gres, [&](gres_state_t& one) {
    const auto* state = static_cast<const gres_node_state_t*>(one.gres_data);
    if (state == nullptr || state->gres_cnt_avail == 0) return;
    if (view(one.gres_name) == "gpu") found.gpus = &one;
    if (view(one.gres_name) == "shard" || view(one.gres_name) == "mps") found.shards = &one;
  });
  return found;
}

gres_node_state_t& state_of(gres_state_t* gres) {
  return *static_cast<gres_node_state_t*>(gres->gres_data);
}

bool is_set(bitstr_t* bits, bitoff_t bit) {
  return bits != nullptr && bit < bit_size(bits) && bit_test(bits, bit) != 0;
}

/// The last first. A GPU without a device file has no bit, and is given as -1.
std::vector<bitoff_t> idle_gpus(const Devices& devices) {
  const gres_node_state_t& gpus = state_of(devices.gpus);
  std::vector<bitoff_t> idle;
  if (gpus.gres_bit_alloc == nullptr) {
    idle.resize(minus(gpus.gres_cnt_avail, gpus.gres_cnt_alloc), -1);
    return idle;
  }
  bitstr_t* shared = devices.shards == nullptr ? nullptr : state_of(devices.shards).gres_bit_alloc;
  for (bitoff_t gpu = bit_size(gpus.gres_bit_alloc); gpu-- > 0;) {
    if (!is_set(gpus.gres_bit_alloc, gpu) && !is_set(shared, gpu)) idle.push_back(gpu);
  }
  return idle;
}

/// Its entry of gres.conf.
std::optional<std::size_t> group_of(const gres_node_state_t& gpus, bitoff_t gpu) {
  std::optional<std::size_t> group;
  for (std::size_t i = 0; gpu >= 0 && gpus.topo_gres_bitmap != nullptr && i < gpus.topo_cnt; ++i) {
    if (is_set(gpus.topo_gres_bitmap[i], gpu)) group = i;
  }
  return group;
}

/// Takes out of `idle` the first ones that `most` allows.
void drop_allowed(std::vector<bitoff_t>& idle, const gres_node_state_t& gpus, Tres most,
                  bool by_type) {
  for (std::size_t i = idle.size(); i-- > 0;) {
    Tres one{{kGpu, 1}};
    const std::optional<std::size_t> group = by_type ? group_of(gpus, idle[i]) : std::nullopt;
    if (group && gpus.topo_type_name[*group] != nullptr)
      one[Resource(text("gpu:{}", gpus.topo_type_name[*group]))] = 1;
    if (!most.covers(one)) continue;
    most -= one;
    idle.erase(idle.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

/// Gives the cores that the GPU is bound to, if any.
bitstr_t* mark_allocated(gres_node_state_t& gpus, bitoff_t gpu) {
  ++gpus.gres_cnt_alloc;
  if (gpu >= 0) bit_set(gpus.gres_bit_alloc, gpu);
  const std::optional<std::size_t> group = group_of(gpus, gpu);
  if (group) ++gpus.topo_gres_cnt_alloc[*group];
  for (std::size_t i = gpus.type_cnt; i-- > 0;) {
    if (gpus.type_cnt_alloc[i] < gpus.type_cnt_avail[i] &&
        (!group || gpus.type_id[i] == gpus.topo_type_id[*group])) {
      ++gpus.type_cnt_alloc[i];
      break;
    }
  }
  return group && gpus.topo_core_bitmap != nullptr ? gpus.topo_core_bitmap[*group] : nullptr;
}

}  // namespace

HiddenGpus hide_gpus(SlurmList gres, const Tres& most, bool by_type) {
  const Devices devices = devices_in(gres);
  if (devices.gpus == nullptr) return {};
  std::vector<bitoff_t> idle = idle_gpus(devices);
  drop_allowed(idle, state_of(devices.gpus), most, by_type);
  if (idle.empty()) return {};
  HiddenGpus hidden{OwnedList(gres_node_state_list_dup(gres)), {}};
  link_shards_to_gpus(hidden.gres.get());
  gres_node_state_t& copy = state_of(devices_in(hidden.gres.get()).gpus);
  for (const bitoff_t gpu : idle) {
    if (bitstr_t* cores = mark_allocated(copy, gpu)) hidden.cores.push_back(cores);
  }
  return hidden;
}

void link_shards_to_gpus(SlurmList gres) {
  const auto [gpus, shards] = devices_in(gres);
  if (gpus == nullptr || shards == nullptr) return;
#if STEWARD_SLURM_SINCE(23, 11)
  state_of(gpus).alt_gres = shards;
  state_of(shards).alt_gres = gpus;
#else
  state_of(gpus).alt_gres_ns = &state_of(shards);
  state_of(shards).alt_gres_ns = &state_of(gpus);
#endif
}

}  // namespace steward
