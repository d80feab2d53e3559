#pragma once

// Local dates, as people and YAML tools write them.

#include <algorithm>
#include <limits>

#include "base/units.hpp"

namespace steward {

inline constexpr UnixTime kAlways = std::numeric_limits<UnixTime>::min();
inline constexpr UnixTime kNever = std::numeric_limits<UnixTime>::max();

/// When something is in force: from `since`, up to but not including `until`.
struct Dates {
  UnixTime since = kAlways;
  UnixTime until = kNever;

  [[nodiscard]] bool are_given() const { return since != kAlways || until != kNever; }
  [[nodiscard]] bool empty() const { return until <= since; }
  [[nodiscard]] bool contain(UnixTime time) const { return since <= time && time < until; }
  friend Dates operator&(const Dates& a, const Dates& b) {
    return {std::max(a.since, b.since), std::min(a.until, b.until)};
  }
};

/// What a date without a time of day stands for.
enum class DayEdge { kStart, kEnd };

/// `2027-01-11`, `2027-01-11T08:00:00`, `11 Jan 2027` and the like. A date that can be read in two
/// ways is an error.
Result<UnixTime> parse_date(std::string_view date, DayEdge edge);
/// The way back. The time of day is left out where that edge of a day is meant.
std::string format_date(UnixTime time, DayEdge edge);

/// Local time, as sacct prints it unless `pattern`, which is strftime's, says otherwise.
std::string format_moment(UnixTime moment, const char* pattern = "%Y-%m-%dT%H:%M:%S");

}  // namespace steward
