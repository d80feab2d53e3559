#pragma once

#include <cstdint>
#include <vector>

namespace steward {

/// In seconds, and all zero without jobs. A percentile is the shortest wait that at least this
/// share of the jobs did not exceed.
struct WaitSummary {
  std::uint64_t jobs = 0;
  double mean = 0;
  std::int64_t median = 0;
  std::int64_t p95 = 0;
  std::int64_t max = 0;
};

/// How long jobs waited. It keeps four bytes for each.
class Waits {
 public:
  void add(std::int64_t seconds);

  [[nodiscard]] std::uint64_t jobs() const { return seconds_.size(); }
  [[nodiscard]] WaitSummary summary() const;

 private:
  std::vector<std::uint32_t> seconds_;
};

}  // namespace steward
