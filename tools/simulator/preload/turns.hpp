#pragma once

// The threads of the process take turns: one runs until it waits. When all of them wait, the clock
// jumps to the first deadline. So work takes no time, and a run is the same each time.

#include <pthread.h>

#include <chrono>

namespace steward::simulator {

/// Since 1970, or a span.
using Time = std::chrono::nanoseconds;
inline constexpr Time kNever = Time::max();

Time now();
void set_clock(Time time);

/// Lets the other threads run. True if `wake(topic)` ended the wait, and false if `until` did.
bool wait_for(const void* topic, Time until);
enum class Waiters { kFirst, kAll };
void wake(const void* topic, Waiters waiters = Waiters::kAll);

bool is_main_thread();

using ThreadBody = void* (*)(void*);
using ThreadMaker = int (*)(pthread_t*, const pthread_attr_t*, ThreadBody, void*);
/// The new thread has the first turn, because its maker may then wait for a std::future, which is a
/// bare futex that no stand-in sees.
int start_taking_turns(ThreadMaker make, pthread_t* id, const pthread_attr_t* attributes,
                       ThreadBody body, void* argument);
void wait_for_end_of(pthread_t id);

}  // namespace steward::simulator
