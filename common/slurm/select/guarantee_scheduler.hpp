#pragma once

// A thread that does for guarantees what a select call cannot. It gathers the queue, and applies
// guarantee/plan.hpp's answer: it starts holders' jobs ahead of the queue, stops the lending of
// those who wait, and tells held jobs why they wait.

namespace steward {

void start_guarantee_scheduler();

/// An urgent call is for when a holder's job may be able to start.
enum class Urgency { kNormal, kUrgent };
void wake_guarantee_scheduler(Urgency urgency = Urgency::kNormal);

}  // namespace steward
