#pragma once

// The nodes' side of a job: its script ends after its run time, and then each node ends its epilog.
// Starts and ends are seen where the controller would tell slurmdbd of them.

#include "turns.hpp"

namespace steward::simulator {

/// As if every slurmd had answered a ping.
void answer_for_nodes();

/// Sends what the nodes owe by now, and gives the time of the next. `wake(kNodeNews)` tells of an
/// earlier one.
Time send_due_messages();
inline constexpr char kNodeNews[] = "nodes";

/// Now, if a job runs; otherwise when the last one ended.
Time last_busy();

}  // namespace steward::simulator
