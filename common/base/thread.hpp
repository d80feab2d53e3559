#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

namespace steward {

using Clock = std::chrono::steady_clock;

/// Runs `work` on a thread that takes no signal and that nobody joins, since it may be waiting
/// for a lock or a directory when the controller exits. An exception ends only the thread.
void start_thread(const char* name, std::function<void()> work);

/// Calls a function again and again on its own thread, for the life of the process.
class Ticker {
 public:
  /// The period stretches so that `tick` takes at most a twentieth of the time.
  void start(const char* name, Clock::duration period, std::function<void()> tick);
  /// Ends the current pause early, but not within the stretched part.
  void wake();

 private:
  std::once_flag started_;
  std::mutex mutex_;
  std::condition_variable alarm_;
  bool woken_ = false;
};

}  // namespace steward
