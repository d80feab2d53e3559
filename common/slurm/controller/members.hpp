#pragma once

#include <span>

#include "slurm/controller/runtime.hpp"

namespace steward {

/// The users whom Slurm has found in a partition's AllowGroups. Partition read lock.
std::span<const uid_t> allowed_users(const part_record_t& partition);

/// Starts the threads that keep the cache of users fresh, and Slurm's own lists of members whole.
void start_member_watch(Runtime& runtime);

}  // namespace steward
