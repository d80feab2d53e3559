#pragma once

#include <cstdint>
#include <map>

namespace steward {

/// How long jobs waited, in whole seconds. It keeps a count for each length, and nothing of a job.
class Waits {
 public:
  void add(std::int64_t seconds);

  [[nodiscard]] std::uint64_t jobs() const { return jobs_; }
  /// This and the next are zero without jobs.
  [[nodiscard]] double mean() const;
  /// The shortest wait that at least this share of the jobs did not exceed.
  [[nodiscard]] std::int64_t percentile(unsigned percent) const;

 private:
  std::map<std::int64_t, std::uint64_t> counts_;
  std::uint64_t jobs_ = 0;
  std::int64_t sum_ = 0;
};

}  // namespace steward
