// The C library's threads, locks, sleeps and clocks, on turns and virtual time.

#include <poll.h>
#include <sys/time.h>

#include <cerrno>
#include <string_view>

#include "stand_in.hpp"
#include "turns.hpp"

namespace steward::simulator {

/// Only one thread runs, so a lock is a plain count in the first bytes of the real one, which every
/// initialiser leaves zero. No mutex of Slurm's or Steward's is recursive.
struct Lock {
  std::int32_t holders;  ///< -1 for one that holds it alone.
  std::int32_t waiters;

  int try_alone() { return holders != 0 ? EBUSY : (holders = -1, 0); }
  int try_shared() { return holders < 0 ? EBUSY : (++holders, 0); }
  int take(int (Lock::*attempt)()) {
    while ((this->*attempt)() != 0) {
      ++waiters;
      wait_for(this, kNever);
      --waiters;
    }
    return 0;
  }
  int release() {
    holders = holders > 0 ? holders - 1 : 0;
    if (waiters != 0 && holders == 0) wake(this);
    return 0;
  }
};

namespace {

using std::chrono::seconds;

Time time_of(const timespec& time) {
  return seconds(time.tv_sec) >= std::chrono::duration_cast<seconds>(kNever)
             ? kNever
             : seconds(time.tv_sec) + Time(time.tv_nsec);
}

int await_signal(const void* condition, Lock* mutex, Time until) {
  mutex->release();
  const bool is_signalled = wait_for(condition, until);
  mutex->take(&Lock::try_alone);
  return is_signalled ? 0 : ETIMEDOUT;
}

int pause_for(Time span) {
  if (span > Time(0)) wait_for(nullptr, now() + span);
  return 0;
}

/// By the function that starts them. The agent's threads would send to the nodes, for which
/// nodes.cpp answers, and the federation's would only wake.
bool are_needless(std::string_view maker) {
  return maker == "agent_init" || maker == "fed_mgr_init" || maker == "_spawn_threads";
}

std::string_view function_at(const void* address) {
  Dl_info symbol{};
  return dladdr(address, &symbol) != 0 && symbol.dli_sname != nullptr ? symbol.dli_sname : "";
}

/// No state is saved. But Steward takes that thread for the sign that the controller serves.
ThreadBody without_saving(ThreadBody body) {
  if (reinterpret_cast<void*>(body) != dlsym(RTLD_DEFAULT, "slurmctld_state_save")) return body;
  return [](void* /*argument*/) -> void* {
    wait_for(nullptr, kNever);
    return nullptr;
  };
}

}  // namespace

STAND_IN(int, pthread_create,
         (pthread_t * id, const pthread_attr_t* attributes, ThreadBody body, void* argument)) {
  if (are_needless(function_at(__builtin_return_address(0)))) return 0;
  return start_taking_turns(ORIGINAL(pthread_create), id, attributes, without_saving(body),
                            argument);
}

// From Slurm 26.05, every thread starts here.
STAND_IN(int, threadpool_create,
         (ThreadBody body, const char* body_name, void* argument, bool is_detached,
          const char* name, pthread_t* id, const char* maker)) {
  if (are_needless(maker)) return 0;
  return ORIGINAL(threadpool_create)(without_saving(body), body_name, argument, is_detached, name,
                                     id, maker);
}

STAND_IN(int, pthread_join, (pthread_t id, void** result)) {
  wait_for_end_of(id);
  return ORIGINAL(pthread_join)(id, result);
}

STAND_IN(int, pthread_mutex_lock, (Lock * lock)) { return lock->take(&Lock::try_alone); }
STAND_IN(int, pthread_mutex_trylock, (Lock * lock)) { return lock->try_alone(); }
STAND_IN(int, pthread_mutex_unlock, (Lock * lock)) { return lock->release(); }
STAND_IN(int, pthread_rwlock_rdlock, (Lock * lock)) { return lock->take(&Lock::try_shared); }
STAND_IN(int, pthread_rwlock_wrlock, (Lock * lock)) { return lock->take(&Lock::try_alone); }
STAND_IN(int, pthread_rwlock_tryrdlock, (Lock * lock)) { return lock->try_shared(); }
STAND_IN(int, pthread_rwlock_trywrlock, (Lock * lock)) { return lock->try_alone(); }
STAND_IN(int, pthread_rwlock_unlock, (Lock * lock)) { return lock->release(); }

STAND_IN(int, pthread_cond_wait, (void* condition, Lock* mutex)) {
  return await_signal(condition, mutex, kNever);
}
STAND_IN(int, pthread_cond_timedwait, (void* condition, Lock* mutex, const timespec* until)) {
  return await_signal(condition, mutex, time_of(*until));
}
STAND_IN(int, pthread_cond_clockwait,
         (void* condition, Lock* mutex, clockid_t /*clock*/, const timespec* until)) {
  return await_signal(condition, mutex, time_of(*until));
}
STAND_IN(int, pthread_cond_signal, (void* condition)) {
  wake(condition, Waiters::kFirst);
  return 0;
}
STAND_IN(int, pthread_cond_broadcast, (void* condition)) {
  wake(condition);
  return 0;
}

STAND_IN(int, nanosleep, (const timespec* span)) { return pause_for(time_of(*span)); }
STAND_IN(int, usleep, (unsigned span)) {
  // An older Slurm's main thread sleeps each second in ten steps, to see a shutdown that never
  // comes here.
  static unsigned steps = 0;
  if (span == 100'000 && is_main_thread()) return ++steps % 10 == 0 ? pause_for(seconds(1)) : 0;
  return pause_for(std::chrono::microseconds(span));
}
STAND_IN(int, sleep, (unsigned span)) { return pause_for(seconds(span)); }
// No signal comes, and nothing arrives to be read. Slurm asks whether it may write each line of its
// log.
STAND_IN(int, sigwait, ()) { return static_cast<int>(wait_for(nullptr, kNever)); }
STAND_IN(int, poll, (pollfd * descriptors, nfds_t count, int limit)) {
  if (count == 1 && descriptors->events == POLLOUT) return ORIGINAL(poll)(descriptors, count, 0);
  wait_for(nullptr, limit < 0 ? kNever : now() + std::chrono::milliseconds(limit));
  return 0;
}

STAND_IN(time_t, time, (time_t * copy)) {
  const time_t whole = now() / seconds(1);
  return copy != nullptr ? *copy = whole : whole;
}
STAND_IN(int, gettimeofday, (timeval * time)) {
  *time = {now() / seconds(1), now() % seconds(1) / std::chrono::microseconds(1)};
  return 0;
}
STAND_IN(int, clock_gettime, (clockid_t clock, timespec* time)) {
  const bool counts_work = clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID;
  *time = counts_work ? timespec{} : timespec{now() / seconds(1), (now() % seconds(1)).count()};
  return 0;
}

}  // namespace steward::simulator
