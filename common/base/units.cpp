#include "base/units.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "base/slurm_syntax.hpp"
#include "base/strings.hpp"

namespace steward {
namespace {

constexpr std::string_view kNumberCharacters = "0123456789.";
constexpr double kLargestNumber = 1e15;
constexpr double kLongestTime = 30.0 * 365 * 24 * 60;  // Slurm counts seconds in an int.

struct Unit {
  std::string_view spellings;
  double factor;
};
constexpr std::array<Unit, 5> kTimeUnits{{{"s sec secs second seconds", 1.0 / 60},
                                          {"m min mins minute minutes", 1},
                                          {"h hr hrs hour hours", 60},
                                          {"d day days", 24 * 60},
                                          {"w week weeks", 7 * 24 * 60}}};
constexpr std::array<Unit, 5> kSizeUnits{{{"k kb kib", 1.0 / 1024},
                                          {" m mb mib", 1},
                                          {"g gb gib", 1024},
                                          {"t tb tib", 1024.0 * 1024},
                                          {"p pb pib", 1024.0 * 1024 * 1024}}};

/// Removes one amount and its unit from the front of `rest`.
std::optional<double> take_amount(std::string_view& rest, const std::array<Unit, 5>& units) {
  const std::string_view number = rest.substr(0, rest.find_first_not_of(kNumberCharacters));
  rest.remove_prefix(number.size());
  const std::string_view unit = rest.substr(0, rest.find_first_of(kNumberCharacters));
  rest.remove_prefix(unit.size());
  const Result<double> amount = parse_decimal(number);
  for (const Unit& candidate : units) {
    if (amount && has(split(candidate.spellings, ' '), lower(trim(unit)))) {
      return *amount * candidate.factor;
    }
  }
  return std::nullopt;
}

/// Slurm's parser overflows in silence, so the fields are bounded first.
std::optional<double> clock_time(std::string_view time) {
  const auto days = split(time, '-');
  const auto fields = split(days.back(), ':');
  if (days.size() > 2 || fields.size() > 3) return std::nullopt;
  double minutes = 0;
  double factor = days.size() == 2 || fields.size() == 3 ? 60 : 1;
  for (const std::string_view field : fields) {
    const auto value = parse_whole(field);
    if (!value) return std::nullopt;
    minutes += static_cast<double>(*value) * factor;
    factor /= 60;
  }
  if (days.size() == 2) {
    const auto value = parse_whole(days.front());
    if (!value) return std::nullopt;
    minutes += static_cast<double>(*value) * 24 * 60;
  }
  if (minutes > kLongestTime) return minutes;
  return slurm_time_in_minutes(std::string(time));
}

std::optional<double> time_with_units(std::string_view time) {
  double minutes = 0;
  while (!time.empty()) {
    const auto amount = take_amount(time, kTimeUnits);
    if (!amount) return std::nullopt;
    minutes += *amount;
  }
  return minutes;
}

/// Rounds up, but not for the error of binary fractions: 0.1h is 6 minutes.
double round_up(double amount) { return std::ceil(amount - 1e-7); }

}  // namespace

Result<Minutes> parse_time(std::string_view time) {
  time = trim(time);
  if (same_word(time, "unlimited") || same_word(time, "infinite") || time == "-1") {
    return kUnlimited;
  }
  const bool is_clock = time.find_first_not_of("0123456789:-") == std::string_view::npos;
  const auto minutes = is_clock ? clock_time(time) : time_with_units(time);
  if (!minutes) {
    return fail("'{}' is not a time; write 4:00:00, 2-0, 30m, 100h, 7d or UNLIMITED",
                printable(time));
  }
  if (*minutes > kLongestTime)
    return fail("'{}' is over 30 years; write UNLIMITED", printable(time));
  if (round_up(*minutes) < 1) return fail("a time must be more than 0");
  return Minutes(static_cast<std::int64_t>(round_up(*minutes)));
}

Result<std::chrono::seconds> parse_seconds(std::string_view time) {
  time = trim(time);
  if (const auto bare = parse_whole(time)) {
    if (*bare == 0) return std::chrono::seconds(0);
    return fail("'{0}' could be seconds or minutes; write {0}s or {0}m", *bare);
  }
  std::optional<double> minutes = 0;
  if (has(time, '-')) {
    minutes = clock_time(time);
  } else if (const auto fields = split(time, ':'); fields.size() == 2 || fields.size() == 3) {
    for (const std::string_view field : fields) {
      const auto value = parse_whole(field);
      minutes = minutes && value ? std::optional(*minutes * 60 + static_cast<double>(*value) / 60)
                                 : std::nullopt;
    }
  } else {
    minutes = time_with_units(time);
  }
  if (!minutes || *minutes > kLongestTime)
    return fail("'{}' is not a time; write 90s, 5m or 0:05:00", printable(time));
  return std::chrono::seconds(static_cast<std::int64_t>(round_up(*minutes * 60)));
}

std::string format_time(Minutes time) {
  if (time >= kUnlimited) return "UNLIMITED";
  return text("{}:{:02}:00", time.count() / 60, time.count() % 60);
}

std::string format_seconds(std::chrono::seconds time) {
  return text("{}:{:02}:{:02}", time.count() / 3600, time.count() / 60 % 60, time.count() % 60);
}

std::string format_span(std::chrono::seconds time) {
  const auto seconds = time.count();
  if (seconds == 0 || seconds % 60 != 0) return text("{}s", seconds);
  return seconds % 3600 == 0 ? text("{}h", seconds / 3600) : text("{}m", seconds / 60);
}

Result<Mebibytes> parse_size(std::string_view size) {
  std::string_view rest = trim(size);
  const auto amount = take_amount(rest, kSizeUnits);
  if (!amount || !rest.empty() || *amount > kLargestNumber) {
    return fail("'{}' is not a size; write 256G, or a number of MiB", printable(size));
  }
  return static_cast<Mebibytes>(std::max(0.0, round_up(*amount)));
}

Result<double> parse_decimal(std::string_view number) {
  number = trim(number);
  double value = 0;
  const char* const end = number.data() + number.size();
  const auto [stop, problem] = std::from_chars(number.data(), end, value, std::chars_format::fixed);
  if (problem != std::errc() || stop != end || !(std::abs(value) < kLargestNumber)) {
    return fail("'{}' is not a number of at most 15 digits", printable(number));
  }
  return value;
}

}  // namespace steward
