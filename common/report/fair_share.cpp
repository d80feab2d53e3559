#include "report/fair_share.hpp"

#include <cmath>
#include <ctime>
#include <numbers>

namespace steward {

TimeSpan FairShare::remembered_at(UnixTime time) const {
  constexpr std::int64_t kYear = std::int64_t{366} * 86400;
  const UnixTime earliest = time - (half_life > 0 ? std::min(5 * half_life, kYear) : kYear);
  if (reset == Reset::kNone) return {earliest, time};
  std::tm fields{};
  const std::time_t moment = time;
  localtime_r(&moment, &fields);
  fields.tm_sec = fields.tm_min = fields.tm_hour = 0;
  fields.tm_isdst = -1;
  if (reset == Reset::kWeekly) fields.tm_mday -= fields.tm_wday;
  if (reset >= Reset::kMonthly) fields.tm_mday = 1;
  if (reset >= Reset::kQuarterly)
    fields.tm_mon -= fields.tm_mon % (reset == Reset::kYearly ? 12 : 3);
  return {std::max<UnixTime>(earliest, std::mktime(&fields)), time};
}

double FairShare::decayed(const TimeSpan& ran, UnixTime time) const {
  if (half_life == 0 || ran.seconds() == 0) return static_cast<double>(ran.seconds());
  const auto half = static_cast<double>(half_life);
  const auto left_of = [&](UnixTime then) {
    return std::exp2(static_cast<double>(then - time) / half);
  };
  return (left_of(ran.end) - left_of(ran.start)) * half / std::numbers::ln2;
}

}  // namespace steward
