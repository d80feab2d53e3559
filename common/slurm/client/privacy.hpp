#pragma once

// What slurm.conf's PrivateData keeps from whoever runs the command. Slurm leaves such things out
// in silence, so a command must ask before it takes an empty answer for the truth.

namespace steward {

enum class Private { kJobs, kNodes, kPartitions, kReservations, kUsage, kUsers };

bool is_hidden(Private kind);
/// Root, SlurmUser, or an operator or administrator in the accounting database.
bool caller_is_operator();

}  // namespace steward
