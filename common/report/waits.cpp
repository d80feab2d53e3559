#include "report/waits.hpp"

#include <algorithm>
#include <numeric>

namespace steward {

void Waits::add(std::int64_t seconds) {
  seconds_.push_back(static_cast<std::uint32_t>(std::clamp<std::int64_t>(seconds, 0, UINT32_MAX)));
}

WaitSummary Waits::summary() const {
  if (seconds_.empty()) return {};
  std::vector<std::uint32_t> all = seconds_;
  std::ranges::sort(all);
  const auto percentile = [&](std::size_t percent) {
    return all[(all.size() * percent - 1) / 100];
  };
  return {all.size(),
          std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size()),
          percentile(50), percentile(95), all.back()};
}

}  // namespace steward
