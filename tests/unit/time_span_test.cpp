#include "report/time_span.hpp"

#include <random>

#include "report/fair_share.hpp"
#include "sites.hpp"

namespace steward {
namespace {

using ::testing::Contains;
using ::testing::Not;

UnixTime moment(const char* when) { return parse_timestamp(when).value(); }

TEST(PurgeHorizon, GoesBackFromTheStartOfTheUnit) {
  const UnixTime now = moment("2027-03-10T14:25:07");
  for (const auto& [setting, want] : {std::pair("12 months", "2026-03-01T00:00:00"),
                                      {"30 days*", "2027-02-08T00:00:00"},
                                      {"2 hours", "2027-03-10T12:00:00"}})
    EXPECT_EQ(format_moment(purge_horizon(setting, now)), want);
  EXPECT_EQ(purge_horizon("NONE", now), 0);
  EXPECT_EQ(purge_horizon("", now), 0);
}

TEST(FairShare, RemembersBackToTheLastReset) {
  using Reset = FairShare::Reset;
  const UnixTime wednesday = moment("2027-05-12T14:25:07");
  for (const auto& [reset, want] : {std::pair(Reset::kDaily, "2027-05-12"),
                                    {Reset::kWeekly, "2027-05-09"},
                                    {Reset::kMonthly, "2027-05-01"},
                                    {Reset::kQuarterly, "2027-04-01"},
                                    {Reset::kYearly, "2027-01-01"}})
    EXPECT_EQ((FairShare{0, reset}.remembered_at(wednesday).start), moment(want));
  EXPECT_EQ(FairShare{100}.remembered_at(wednesday).seconds(), 500);
}

TEST(FairShare, HalvesUsageWithEachHalfLife) {
  EXPECT_NEAR(FairShare{1000}.decayed({7995, 8005}, 10'000), 2.5, 0.001);
  EXPECT_EQ(FairShare{0}.decayed({7995, 8005}, 10'000), 10);
}

TEST(Slicer, KeepsToMaxQueryTimeRange) {
  std::int64_t longest = 0;
  std::int64_t all = 0;
  for (Slicer slicer({0, 100'000}, 1000, 300); !slicer.is_done(); slicer.advance(0, 0)) {
    longest = std::max(longest, slicer.slice().seconds());
    all += slicer.slice().seconds();
  }
  EXPECT_EQ(longest, 300);
  EXPECT_EQ(all, 100'000);
}

constexpr std::size_t kRecordsPerSlice = 20'000;

/// Asks as slurmdbd would be asked, and gives how often each job counted and the largest answer.
std::pair<std::vector<int>, std::size_t> slice_up(const TimeSpan& period,
                                                  const std::vector<TimeSpan>& jobs) {
  std::vector<int> visits(jobs.size());
  std::size_t largest = 0;
  for (Slicer slicer(period, kRecordsPerSlice); !slicer.is_done();) {
    std::size_t fresh = 0;
    std::size_t all = 0;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (jobs[i].start >= slicer.slice().end || jobs[i].end < slicer.slice().start) continue;
      ++all;
      if (slicer.is_fresh(jobs[i].start)) ++fresh, ++visits[i];
    }
    largest = std::max(largest, all);
    slicer.advance(fresh, all - fresh);
  }
  return {visits, largest};
}

TEST(Slicer, CountsEachJobOnceInSmallAnswers) {
  constexpr std::int64_t kDay = 86400;
  const TimeSpan month{100 * kDay, 130 * kDay};
  std::mt19937 random(1);
  std::vector<TimeSpan> jobs{{0, 200 * kDay}, {0, month.start}, {month.end - 1, month.end}};
  while (jobs.size() < 300'000) {  // By day only.
    const auto start =
        static_cast<UnixTime>(month.start + random() % 30 * kDay + random() % (kDay / 3));
    jobs.push_back({start, start + static_cast<UnixTime>(random() % 7200)});
  }
  const auto [visits, largest] = slice_up(month, jobs);
  EXPECT_THAT(visits, Not(Contains(::testing::Ne(1))));
  EXPECT_LT(largest, 2 * kRecordsPerSlice);
}

}  // namespace
}  // namespace steward
