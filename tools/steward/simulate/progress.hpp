#pragma once

#include <chrono>

#include "base/units.hpp"

namespace steward {

/// How far a simulation is, and how long it will take. A terminal has one line that changes, and a
/// log gets a line each minute.
class ProgressLine {
 public:
  explicit ProgressLine(std::uint64_t jobs);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(std::uint64_t jobs_done, UnixTime clock);

 private:
  using Clock = std::chrono::steady_clock;

  struct Mark {
    Clock::time_point time;
    std::uint64_t jobs_done = 0;
  };

  std::uint64_t jobs_;
  bool is_watched_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_;
  /// A run slows down as its queue grows, so the time left goes by the pace since the older mark.
  Mark older_{start_};
  Mark newer_{start_};
};

}  // namespace steward
