#include "report/time_span.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

namespace steward {
namespace {

constexpr double kDay = 24 * 3600;
constexpr std::int64_t kFirstSlice = 600;
constexpr double kGrowth = 4;
/// A burst after a long calm must still fit in memory.
constexpr double kLongestSlice = 7 * kDay;
/// A quiet night or weekend must not make Monday's slice too long.
constexpr double kPeakHalfLife = 3 * kDay;

}  // namespace

TimeSpan TimeSpan::within(const TimeSpan& other) const {
  return {std::max(start, other.start), std::min(end, other.end)};
}

std::string format_moment(UnixTime moment, const char* pattern) {
  const std::time_t time = moment;
  std::tm parts{};
  std::array<char, 64> buffer{};
  if (localtime_r(&time, &parts) == nullptr) return std::to_string(moment);
  return {buffer.data(), std::strftime(buffer.data(), buffer.size(), pattern, &parts)};
}

std::string describe(const TimeSpan& period) {
  return text("from {} to {}", format_moment(period.start), format_moment(period.end));
}

Slicer::Slicer(const TimeSpan& period, std::size_t records_per_slice)
    : period_(period),
      slice_(period.within({period.start, period.start + kFirstSlice})),
      records_per_slice_(records_per_slice) {}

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
  double next = std::min(length * kGrowth, kLongestSlice);
  if (peak_rate_ > 0) next = std::clamp(wanted / peak_rate_, 1.0, next);
  slice_ = period_.within({slice_.end, slice_.end + static_cast<std::int64_t>(next)});
}

double Slicer::fraction_done() const {
  return static_cast<double>(slice_.start - period_.start) / static_cast<double>(period_.seconds());
}

}  // namespace steward
