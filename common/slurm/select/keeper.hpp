#pragma once

// The keeper is a thread that does for guarantees what a select call cannot: it starts a holder's
// job ahead of the queue, notices who waits, and tells held jobs why they wait.

namespace steward {

void start_keeper();
void wake_keeper();

}  // namespace steward
