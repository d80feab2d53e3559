#include "turns.hpp"

#include <semaphore.h>

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

#include "records.hpp"

// Other libraries take locks before this one's constructors run, so all of this is constinit.

namespace steward::simulator {
namespace {

struct Thread {
  bool is_alive = false;
  pthread_t id{};
  ThreadBody body = nullptr;
  void* argument = nullptr;
  sem_t has_turn{};
  const void* topic = nullptr;
  Time until{};
  std::uint64_t ticket = 0;  ///< Of equal deadlines, the lowest goes first.
};

constinit std::array<Thread, 256> thread_table{Thread{.is_alive = true}};
constinit std::size_t threads_used = 1;
constinit Thread* running = thread_table.data();
constinit std::uint64_t last_ticket = 0;
constinit Time clock_time{};

std::span<Thread> threads() { return {thread_table.data(), threads_used}; }

void queue(Thread& thread, const void* topic, Time until) {
  thread.topic = topic;
  thread.until = until;
  thread.ticket = ++last_ticket;
}

Thread& next_thread() {
  Thread* next = nullptr;
  for (Thread& thread : threads()) {
    if (thread.is_alive && (next == nullptr || std::tie(thread.until, thread.ticket) <
                                                   std::tie(next->until, next->ticket)))
      next = &thread;
  }
  if (next == nullptr || next->until == kNever) give_up("all threads of the controller are stuck");
  clock_time = std::max(clock_time, next->until);
  return *(running = next);
}

void await_turn(Thread& thread) {
  while (sem_wait(&thread.has_turn) != 0) continue;
}

/// As the destructor of a key, this runs after those of the thread's own variables.
void leave(void* leaver) {
  static_cast<Thread*>(leaver)->is_alive = false;
  wake(leaver);
  sem_post(&next_thread().has_turn);
}

void* enter(void* newcomer) {
  static const pthread_key_t at_exit = [] {
    pthread_key_t key{};
    pthread_key_create(&key, leave);
    return key;
  }();
  Thread& thread = *static_cast<Thread*>(newcomer);
  await_turn(thread);
  pthread_setspecific(at_exit, newcomer);
  return thread.body(thread.argument);
}

}  // namespace

Time now() { return clock_time; }

void set_clock(Time time) { clock_time = time; }

bool wait_for(const void* topic, Time until) {
  const int error = errno;
  Thread& self = *running;
  // A loop that polls with a deadline in the past must still see the clock move.
  queue(self, topic, std::max(until, clock_time + std::chrono::microseconds(1)));
  if (Thread& next = next_thread(); &next != &self) {
    sem_post(&next.has_turn);
    await_turn(self);
  }
  errno = error;
  return std::exchange(self.topic, nullptr) != topic;
}

void wake(const void* topic, Waiters waiters) {
  for (Thread& thread : threads()) {
    if (!thread.is_alive || thread.topic != topic) continue;
    queue(thread, nullptr, clock_time);
    if (waiters == Waiters::kFirst) return;
  }
}

bool is_main_thread() { return running == thread_table.data(); }

int start_taking_turns(ThreadMaker make, pthread_t* id, const pthread_attr_t* attributes,
                       ThreadBody body, void* argument) {
  auto* const thread = std::ranges::find(thread_table, false, &Thread::is_alive);
  if (thread == thread_table.end()) return EAGAIN;
  threads_used = std::max<std::size_t>(threads_used, thread - thread_table.begin() + 1);
  thread->body = body;
  thread->argument = argument;
  if (const int error = make(id, attributes, enter, thread); error != 0) return error;
  thread->id = *id;
  thread->is_alive = true;
  Thread& maker = *std::exchange(running, thread);
  queue(maker, nullptr, clock_time);
  sem_post(&thread->has_turn);
  await_turn(maker);
  return 0;
}

void wait_for_end_of(pthread_t id) {
  for (const Thread& thread : threads()) {
    if (thread.is_alive && pthread_equal(thread.id, id) != 0) wait_for(&thread, kNever);
  }
}

}  // namespace steward::simulator
