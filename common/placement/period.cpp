#include "placement/period.hpp"

#include <algorithm>
#include <ctime>
#include <vector>

namespace steward {
namespace {

constexpr UnixTime kHour = 3600;
constexpr UnixTime kDay = 24 * kHour;
constexpr UnixTime kWeek = 7 * kDay;

UnixTime step_of(Repeats repeats) {
  if (repeats == Repeats::kHourly) return kHour;
  return repeats == Repeats::kWeekly ? kWeek : kDay;
}

bool recurs_at(Repeats repeats, UnixTime start) {
  if (repeats != Repeats::kWeekdays && repeats != Repeats::kWeekends) return true;
  const std::time_t moment = start;
  std::tm day{};
  localtime_r(&moment, &day);
  return (day.tm_wday == 0 || day.tm_wday == 6) == (repeats == Repeats::kWeekends);
}

/// The occurrences that reach into the eight days after `from`. Every pattern repeats in seven.
std::vector<Period> occurrences(const Period& period, UnixTime from) {
  if (period.repeats == Repeats::kNever) return {period};
  const UnixTime step = step_of(period.repeats);
  const UnixTime length = std::min(period.end - period.start, kWeek);
  const UnixTime skipped = std::max<UnixTime>(from - length - period.start, 0) / step;
  std::vector<Period> found;
  for (UnixTime start = period.start + skipped * step; start < from + kWeek + kDay; start += step) {
    if (start == period.start || recurs_at(period.repeats, start))
      found.push_back({start, start + length});
  }
  return found;
}

}  // namespace

bool overlap(const Period& a, const Period& b) {
  const UnixTime both_begun = std::max(a.start, b.start);
  const std::vector<Period> others = occurrences(b, both_begun);
  for (const Period& one : occurrences(a, both_begun)) {
    for (const Period& other : others) {
      if (one.start < other.end && other.start < one.end) return true;
    }
  }
  return false;
}

}  // namespace steward
