#include "base/thread.hpp"

#include <pthread.h>

#include <csignal>
#include <ctime>
#include <thread>

namespace steward {
namespace {

class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

Clock::duration cpu_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

void start_thread(const char* name, std::function<void()> work) {
  const SignalsBlocked blocked;
  std::thread([name, work = std::move(work)] {
    pthread_setname_np(pthread_self(), name);
    try {
      work();
    } catch (const std::exception&) {
      return;  // Whoever waits for the work has a deadline.
    }
  }).detach();
}

void Ticker::start(const char* name, Clock::duration period, std::function<void()> tick) {
  std::call_once(started_, [&] {
    start_thread(name, [this, period, tick = std::move(tick)] {
      for (;;) {
        {
          std::unique_lock lock(mutex_);
          alarm_.wait_for(lock, period, [this] { return woken_; });
          woken_ = false;
        }
        const Clock::duration before = cpu_time();
        tick();
        std::this_thread::sleep_for(
            std::min<Clock::duration>((cpu_time() - before) * 19, std::chrono::seconds(5)));
      }
    });
  });
}

void Ticker::wake() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(woken_, true)) alarm_.notify_one();
}

}  // namespace steward
