#pragma once

// The guarantees' part of the report.

#include "report/job_parts.hpp"
#include "report/usage.hpp"

namespace steward {

class GuaranteeMeter {
 public:
  explicit GuaranteeMeter(const TimeSpan& period) : period_(period) {}

  /// In the order of time.
  void add_era(const Era& era, const Records& records);
  /// The job worked for `seconds` of `ran`, which lies in the era.
  void add_run(const Era& era, const PastJob& job, const Party& party,
               std::span<const JobPart> parts, TimeSpan ran, double seconds);
  /// `parts` are empty unless the job started in the period. Only a job's first start is counted.
  void add_wait(const Era& era, const PastJob& job, const Party& party,
                std::span<const JobPart> parts, bool is_counted);

  [[nodiscard]] std::vector<GuaranteeUsage> finish(bool has_gpus);

 private:
  struct Account {
    GuaranteeUsage usage;
    std::array<double, 4> guaranteed{};
    std::array<double, 4> used{};
    HolderLog log;
  };
  /// Visits each guarantee that the job counted for.
  template <typename Visit>
  void for_each_of(const Era& era, const PastJob& job, const Party& party, Visit visit);

  TimeSpan period_;
  std::deque<Account> accounts_;
  ByName<Account*> by_name_;
};

}  // namespace steward
