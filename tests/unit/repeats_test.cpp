#include "routing/repeats.hpp"

#include "tests/unit/sites.hpp"

namespace steward {
namespace {

class RepeatsTest : public testing::Test {
 protected:
  RepeatsTest() {
    job_.time_limit = Minutes(60);
    repeats_.add(7, job_, {site_, 1, 1000}, {"physics,science"});
  }
  [[nodiscard]] bool finds(const Job& job) const {
    return repeats_.find(7, job, {site_, 1, 1000}).has_value();
  }

  std::shared_ptr<const Site> site_ = site_of(faculty_nodes(), "version: 1");
  Job job_;
  Repeats repeats_;
};

TEST_F(RepeatsTest, OnlyTheSameJobOfTheSameUserRepeats) {
  EXPECT_EQ(repeats_.find(7, job_, {site_, 1, 1060}).value_or(Changes()).partitions,
            "physics,science");
  EXPECT_FALSE(repeats_.find(8, job_, {site_, 1, 1000}));
  for (const auto change : std::initializer_list<void (*)(Job&)>{
           [](Job& job) { job.time_limit = Minutes(61); }, [](Job& job) { job.account = "a"; },
           [](Job& job) { job.ask.memory_per_cpu = 1; }, [](Job& job) { job.excluded = {1}; }}) {
    Job other = job_;
    change(other);
    EXPECT_FALSE(finds(other));
  }
}

TEST_F(RepeatsTest, ANewSiteOrDirectoryOrTimeEndsIt) {
  EXPECT_FALSE(repeats_.find(7, job_, {site_, 2, 1000}));
  EXPECT_FALSE(repeats_.find(7, job_, {site_, 1, 1061}));
  EXPECT_FALSE(repeats_.find(7, job_, {site_, 1, 900}));
  site_.reset();  // The next one may not be mistaken for it, even at the same address.
  site_ = site_of(faculty_nodes(), "version: 1");
  EXPECT_FALSE(finds(job_));
  repeats_.add(8, job_, {site_, 1, 1000}, {});
  EXPECT_FALSE(finds(job_));
}

TEST_F(RepeatsTest, EntriesAreFewAndSmall) {
  Job wordy;
  wordy.features = std::string(300, 'x');
  repeats_.add(7, wordy, {site_, 1, 1000}, {});
  EXPECT_FALSE(finds(wordy));

  const Uid users = 2 * Repeats::kMostUsers;
  for (Uid uid = 0; uid < users; ++uid) repeats_.add(uid, job_, {site_, 1, 1000}, {});
  std::size_t kept = 0;
  for (Uid uid = 0; uid < users; ++uid) kept += repeats_.find(uid, job_, {site_, 1, 1000}) ? 1 : 0;
  EXPECT_EQ(kept, Repeats::kMostUsers);
}

}  // namespace
}  // namespace steward
