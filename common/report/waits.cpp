#include "report/waits.hpp"

namespace steward {

void Waits::add(std::int64_t seconds) {
  ++counts_[seconds];
  ++jobs_;
  sum_ += seconds;
}

double Waits::mean() const {
  return jobs_ == 0 ? 0 : static_cast<double>(sum_) / static_cast<double>(jobs_);
}

std::int64_t Waits::percentile(unsigned percent) const {
  std::uint64_t so_far = 0;
  for (const auto& [seconds, count] : counts_) {
    so_far += count;
    if (so_far * 100 >= jobs_ * percent) return seconds;
  }
  return 0;
}

}  // namespace steward
