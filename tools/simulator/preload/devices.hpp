#pragma once

namespace steward::simulator {

/// Gives each GPU of slurm.conf a device, as its node would when it registers. Without one, Slurm
/// miscounts GPUs that have a type, and does not tie shards to them.
void make_up_devices();

}  // namespace steward::simulator
