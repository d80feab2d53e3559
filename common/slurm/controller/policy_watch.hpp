#pragma once

#include "slurm/controller/runtime.hpp"

namespace steward {

/// Puts the policy file in force, or else the last good one, and then follows the file on a thread.
/// False if there is no good policy. For init(), before the controller has read its nodes.
bool start_policy_watch(Runtime& runtime);

}  // namespace steward
