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

  std::uint64_t jobs_;
  bool is_watched_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_;
};

}  // namespace steward
