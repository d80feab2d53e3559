#include "base/dates.hpp"

#include <array>
#include <ctime>

#include "base/strings.hpp"

namespace steward {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view kDigits = "0123456789";
constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};

/// Removes the characters of one kind from the front of `rest`.
std::string_view take_run(std::string_view& rest, std::string_view kind) {
  const std::string_view run = rest.substr(0, rest.find_first_not_of(kind));
  rest.remove_prefix(run.size());
  return run;
}

bool take_word(std::string_view& rest, std::string_view word) {
  if (!rest.starts_with(word)) return false;
  rest.remove_prefix(word.size());
  return true;
}

/// One of the three parts of a date.
struct DatePart {
  unsigned number = 0;
  std::size_t digits = 0;  ///< Zero for the name of a month.
};

std::optional<std::array<DatePart, 3>> parts_of_day(std::string_view rest) {
  const auto numbered = [](std::string_view digits) {
    return DatePart{static_cast<unsigned>(parse_whole(digits).value_or(0)), digits.size()};
  };
  if (rest.size() == 8 && parse_whole(rest))
    return {{numbered(rest.substr(0, 4)), numbered(rest.substr(4, 2)), numbered(rest.substr(6))}};
  std::array<DatePart, 3> parts;
  for (DatePart& part : parts) {
    const std::string_view digits = take_run(rest, kDigits);
    const std::string_view word = take_run(rest, "abcdefghijklmnopqrstuvwxyz");
    take_run(rest, "-/., ");
    if (!digits.empty()) {
      if (digits.size() > 4 || !has(std::array{"", "st", "nd", "rd", "th"}, word)) return {};
      part = numbered(digits);
      continue;
    }
    const auto* month = std::ranges::find_if(
        kMonths, [&](std::string_view name) { return word.size() >= 3 && name.starts_with(word); });
    if (month == kMonths.end()) return {};
    part.number = static_cast<unsigned>(month - kMonths.begin()) + 1;
  }
  return rest.empty() ? std::optional(parts) : std::nullopt;
}

Failure no_date(std::string_view date) {
  return fail("'{}' is not a date; write 2027-01-11, or 2027-01-11T08:00:00", printable(date));
}

Result<chrono::year_month_day> day_in(std::string_view words, std::string_view date) {
  const auto parts = parts_of_day(words);
  if (!parts) return no_date(date);
  auto [year, month, day] = *parts;
  if (year.digits != 4 && day.digits != 4)
    return fail(
        "'{}' does not tell which number is the year; write it in four digits, as in "
        "2027-01-11",
        printable(date));
  if (year.digits != 4) {
    std::swap(year, day);
    if (month.digits != 0 && (day.digits == 0 || month.number > 12)) {
      std::swap(month, day);
    } else if (month.digits != 0 && day.number <= 12 && day.number != month.number) {
      return fail(
          "'{0}' is ambiguous, since the day or the month may come first; write "
          "{1}-{2:02}-{3:02} or {1}-{3:02}-{2:02}",
          printable(date), year.number, day.number, month.number);
    }
  }
  const chrono::year_month_day found{chrono::year(static_cast<int>(year.number)),
                                     chrono::month(std::min(month.number, 13U)),
                                     chrono::day(std::min(day.number, 32U))};
  if (day.digits == 0) return no_date(date);
  if (!found.ok() || year.number < 1970)
    return fail("'{}' is no day of the calendar since 1970", printable(date));
  return found;
}

struct TimeOfDay {
  int seconds = 0;
  std::optional<int> zone;  ///< Seconds east of Greenwich.
  bool has_fraction = false;
};

/// `8:00`, `8:00 pm`, `08:00:00.000Z`, `08:00:00 +01:00`.
std::optional<TimeOfDay> time_in(std::string_view rest) {
  bool is_sound = true;
  const auto field = [&](std::uint64_t most) {
    const std::uint64_t value = parse_whole(take_run(rest, kDigits)).value_or(most + 1);
    is_sound = is_sound && value <= most;
    return static_cast<int>(std::min(value, most));
  };
  TimeOfDay time;
  int hour = field(24);
  if (take_word(rest, ":")) time.seconds += 60 * field(59);
  if (take_word(rest, ":")) time.seconds += field(59);
  time.has_fraction = take_word(rest, ".") && !take_run(rest, kDigits).empty();
  take_run(rest, " ");
  if (const bool is_late = take_word(rest, "pm"); is_late || take_word(rest, "am")) {
    is_sound = is_sound && hour <= 12;
    hour = hour % 12 + (is_late ? 12 : 0);
  }
  time.seconds += 3600 * hour;
  take_run(rest, " ");
  if (take_word(rest, "z") || take_word(rest, "utc") || take_word(rest, "gmt")) time.zone = 0;
  if (const bool is_west = take_word(rest, "-"); is_west || take_word(rest, "+")) {
    const bool is_packed = rest.size() == 4 && !has(rest, ':');
    int offset = is_packed ? field(1459) : 100 * field(14);
    if (take_word(rest, ":")) offset += field(59);
    time.zone = (is_west ? -60 : 60) * (offset / 100 * 60 + offset % 100);
  }
  return is_sound && rest.empty() && time.seconds <= 24 * 3600 ? std::optional(time) : std::nullopt;
}

/// Not by mktime, which looks at the zone's file for each date. Where the clocks skip a time, it
/// stands for the moment as long after the change.
UnixTime local_time(const chrono::year_month_day& day, int seconds) {
  const UnixTime wall = chrono::seconds(chrono::sys_days(day).time_since_epoch()).count() + seconds;
  const auto by_zone_at = [&](std::time_t time) {
    std::tm parts{};
    localtime_r(&time, &parts);
    return wall - parts.tm_gmtoff;
  };
  const UnixTime first = by_zone_at(by_zone_at(wall));
  return std::max(first, by_zone_at(first));
}

}  // namespace

Result<UnixTime> parse_date(std::string_view date, DayEdge edge) {
  const std::string lowered = lower(trim(date));
  std::string_view words = lowered;
  std::optional<TimeOfDay> time;
  if (const std::size_t colon = words.find(':'); colon != std::string_view::npos) {
    const std::size_t gap = words.substr(0, colon).find_last_not_of(kDigits);
    if (gap != std::string_view::npos && has(std::string_view("t "), words[gap]))
      time = time_in(words.substr(gap + 1));
    if (!time) return no_date(date);
    words = words.substr(0, gap);
  }
  const Result<chrono::year_month_day> day = day_in(words, date);
  if (!day) return failure_of(day);
  // Some tools write a plain date back as 2027-01-11T00:00:00.000Z.
  if (!time || (time->has_fraction && time->seconds == 0 && time->zone == 0))
    return local_time(*day, edge == DayEdge::kEnd ? 24 * 3600 : 0);
  if (!time->zone) return local_time(*day, time->seconds);
  return chrono::seconds(chrono::sys_days(*day).time_since_epoch()).count() + time->seconds -
         *time->zone;
}

std::string format_date(UnixTime time, DayEdge edge) {
  if (format_moment(time, "%H%M%S") != "000000") return format_moment(time);
  return format_moment(edge == DayEdge::kEnd ? time - 1 : time, "%Y-%m-%d");
}

std::string format_moment(UnixTime moment, const char* pattern) {
  const std::time_t time = moment;
  std::tm parts{};
  std::array<char, 64> buffer{};
  if (localtime_r(&time, &parts) == nullptr) return std::to_string(moment);
  return {buffer.data(), std::strftime(buffer.data(), buffer.size(), pattern, &parts)};
}

}  // namespace steward
