#include "report/time_span.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "base/strings.hpp"

namespace steward {
namespace {

constexpr double kDay = 24 * 3600;
constexpr std::int64_t kFirstSlice = 600;
constexpr double kGrowth = 4;
/// A burst after a long calm must still fit in memory.
constexpr auto kLongestSlice = static_cast<std::int64_t>(7 * kDay);
/// A quiet night or weekend must not make Monday's slice too long.
constexpr double kPeakHalfLife = 3 * kDay;

}  // namespace

TimeSpan TimeSpan::within(const TimeSpan& other) const {
  return {std::max(start, other.start), std::min(end, other.end)};
}

Result<UnixTime> parse_timestamp(std::string_view moment) {
  static const RE2 form(
      R"((?i)(\d{4})[-/](\d\d?)[-/](\d\d?)(?:(?:T|[ _-]+)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?)? ?(?:(Z|UTC)|([-+])(\d\d):?(\d\d)?)?)");
  moment = trim(moment);
  if (const auto seconds = parse_whole(moment); seconds && moment.size() == 10) return *seconds;
  std::array<std::string, 10> parts;
  if (!RE2::FullMatch(std::string(moment), form, parts.data(), &parts[1], &parts[2], &parts[3],
                      &parts[4], &parts[5], &parts[6], &parts[7], &parts[8], &parts[9])) {
    static const RE2 year_last(R"(\d\d?[-/.]\d\d?[-/. -].*)");
    return fail("'{}' {}; write 2027-01-31T08:00:00", printable(moment),
                RE2::FullMatch(std::string(moment), year_last)
                    ? "could have its day or its month first"
                    : "is not a moment");
  }
  const auto number = [&](std::size_t i) {
    return static_cast<int>(parse_whole(parts.at(i)).value_or(0));
  };
  const std::chrono::year_month_day day{std::chrono::year(number(0)), std::chrono::month(number(1)),
                                        std::chrono::day(number(2))};
  if (!day.ok() || number(0) < 1971 || number(0) > 2200 || number(3) > 23 || number(4) > 59 ||
      number(5) > 59)
    return fail("'{}' is no moment of the years 1971 to 2200", printable(moment));
  std::tm fields{.tm_sec = number(5),
                 .tm_min = number(4),
                 .tm_hour = number(3),
                 .tm_mday = number(2),
                 .tm_mon = number(1) - 1,
                 .tm_year = number(0) - 1900,
                 .tm_isdst = -1};
  if (parts[6].empty() && parts[7].empty()) return std::mktime(&fields);
  return timegm(&fields) - (parts[7] == "-" ? -60 : 60) * (number(8) * 60 + number(9));
}

std::string describe(const TimeSpan& period) {
  return text("from {} to {}", format_moment(period.start), format_moment(period.end));
}

// It goes back from the start of this hour, day or month.
UnixTime purge_horizon(std::string_view setting, UnixTime now) {
  const std::vector<std::string_view> words = split(setting, ' ');
  const auto count = static_cast<int>(parse_whole(words.front()).value_or(0));
  if (words.size() != 2 || count == 0) return 0;
  std::tm fields{};
  const std::time_t time = now;
  localtime_r(&time, &fields);
  fields.tm_sec = fields.tm_min = 0;
  fields.tm_isdst = -1;
  fields.tm_hour = words[1].starts_with("hour") ? fields.tm_hour - count : 0;
  if (words[1].starts_with("day")) fields.tm_mday -= count;
  if (words[1].starts_with("month")) fields.tm_mday = 1, fields.tm_mon -= count;
  return std::max<UnixTime>(std::mktime(&fields), 0);
}

Slicer::Slicer(const TimeSpan& period, std::size_t records_per_slice, std::int64_t longest_slice)
    : period_(period),
      records_per_slice_(records_per_slice),
      longest_slice_(std::clamp<std::int64_t>(longest_slice, 1, kLongestSlice)) {
  slice_ = period.within({period.start, period.start + std::min(kFirstSlice, longest_slice_)});
}

bool Slicer::is_fresh(UnixTime eligible) const {
  return slice_.start == period_.start || eligible >= slice_.start;
}

void Slicer::advance(std::size_t fresh, std::size_t repeated) {
  const auto length = static_cast<double>(slice_.seconds());
  // The first answer also holds whatever was queued before the period, which is no rate.
  const double rate = slice_.start == period_.start ? 0 : static_cast<double>(fresh) / length;
  peak_rate_ = std::max(rate, std::min(peak_rate_ * std::exp2(-length / kPeakHalfLife),
                                       static_cast<double>(records_per_slice_) / (kDay / 4)));
  // Behind a long queue, smaller slices would only read that queue more often.
  const auto wanted = static_cast<double>(std::max(records_per_slice_, repeated));
  double next = std::min(length * kGrowth, static_cast<double>(longest_slice_));
  if (peak_rate_ > 0) next = std::clamp(wanted / peak_rate_, 1.0, next);
  slice_ = period_.within({slice_.end, slice_.end + static_cast<std::int64_t>(next)});
}

}  // namespace steward
