#pragma once

#include <cstddef>
#include <string>

#include "base/dates.hpp"

// A span of time, and how to cut one into slices that each hold a bounded number of jobs.

namespace steward {

/// From `start` up to, but without, `end`.
struct TimeSpan {
  UnixTime start = 0;
  UnixTime end = 0;

  [[nodiscard]] std::int64_t seconds() const { return end > start ? end - start : 0; }
  [[nodiscard]] TimeSpan within(const TimeSpan& other) const;
  friend bool operator==(const TimeSpan&, const TimeSpan&) = default;
};

/// A date that begins with its year and may have a time and a zone, or seconds since 1970.
Result<UnixTime> parse_timestamp(std::string_view moment);
/// "from A to B".
std::string describe(const TimeSpan& period);

/// slurmdbd purges what is older than this, given a setting such as `12 months`. Zero for `NONE`.
UnixTime purge_horizon(std::string_view setting, UnixTime now);

/// slurmdbd answers a query in one piece and cannot count beforehand. So a period is asked for in
/// slices, each sized by the rate of jobs in those before it.
class Slicer {
 public:
  Slicer(const TimeSpan& period, std::size_t records_per_slice,
         std::int64_t longest_slice = kNever);

  [[nodiscard]] bool is_done() const { return slice_.start >= period_.end; }
  [[nodiscard]] const TimeSpan& slice() const { return slice_; }
  /// A long job is in many slices' answers. It counts in the one where it became eligible.
  [[nodiscard]] bool is_fresh(UnixTime eligible) const;
  /// Moves on, given how many records of this slice's answer were fresh and how many were not.
  void advance(std::size_t fresh, std::size_t repeated);

 private:
  TimeSpan period_;
  TimeSpan slice_;
  std::size_t records_per_slice_;
  std::int64_t longest_slice_;
  double peak_rate_ = 0;  ///< Fresh records a second; it fades over some days.
};

}  // namespace steward
