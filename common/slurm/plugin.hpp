#pragma once

// Slurm finds a plugin's symbols by name. `exports.map` beside each plugin lists them.
#define STEWARD_EXPORT extern "C" __attribute__((visibility("default")))

// Never another release's number: Slurm's check of it is what keeps a stale plugin out.
#define STEWARD_PLUGIN(type, name)                \
  STEWARD_EXPORT const char plugin_type[] = type; \
  STEWARD_EXPORT const char plugin_name[] = name; \
  STEWARD_EXPORT const std::uint32_t plugin_version = SLURM_VERSION_NUMBER
