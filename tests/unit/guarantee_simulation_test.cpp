// Seeded workloads on the model of Slurm: no start breaks a guarantee, a holder's fitting job does
// not wait, and every job that the rule allows starts.

#include <random>

#include "tests/unit/scheduler_model.hpp"

namespace steward::simulation {
namespace {

class Simulation : public testing::TestWithParam<unsigned> {
 protected:
  int draw(int below) { return static_cast<int>(random_() % static_cast<unsigned>(below)); }

  /// Whole nodes on one pool or on nested ones, or a share beside them. Every other seed lends.
  std::vector<Promise> draw_promises() {
    const int lent = lends() ? kLendUpTo : 0;
    switch (GetParam() / 2 % 3) {
      case 0:
        return {{kAll, 1 + draw(4), 0, 0}, {kAll, 1 + draw(4), 0, lent}};
      case 1:
        return {{kAll, 1 + draw(4), 0, lent}, {kLastFive, 1 + draw(3), 0, 0}};
      default:
        return {{kAll & ~kLastFive, 0, 2 + draw(14), lent}, {kLastFive, 1 + draw(3), 0, 0}};
    }
  }
  static bool lends() { return GetParam() % 2 == 1; }

  ModelJob draw_job(int most_nodes) {
    for (;;) {
      ModelJob job{draw(3) - 1, 1 + draw(most_nodes), draw(2) == 0 ? kCores : 1 + draw(3),
                   1 + draw(kLongest)};
      job.lasts = draw(2) == 0 ? job.limit : 1 + draw(job.limit);
      if (draw(4) == 0) job.suitable = 0x1fU << draw(9);
      if (model.allows(job)) return job;
    }
  }

  void step() {
    model.schedule();
    EXPECT_FALSE(model.fails_a_holder()) << "at " << model.now();
  }

  std::mt19937 random_{GetParam()};
  Model model{draw_promises()};
};

TEST_P(Simulation, StartsEveryAllowedJobOfADrainingQueue) {
  constexpr int kJobs = 12;
  for (int i = 0; i < kJobs; ++i) {
    ModelJob job = draw_job(8);
    job.priority = static_cast<unsigned>(1 + draw(5));
    model.submit(job);
  }
  for (step(); !model.queue().empty(); step()) {
    ASSERT_LE(model.now(), kJobs * kLongest) << model.history();
    model.advance();
  }
}

TEST_P(Simulation, StartsTheTopJobUnderAnEndlessStreamOfOthers) {
  const auto stream = [&] {
    while (model.queue().size() < 6) model.submit(draw_job(2));
    step();
  };
  for (int i = 0; i < 8; ++i) {
    stream();
    model.advance();
  }
  ModelJob top = draw_job(9);
  // A job that needs to borrow comes after all of the lender's own, and so has no bound.
  while (lends() && top.limit <= kLendUpTo) top = draw_job(9);
  top.priority = 100;
  // A lender that waits takes the idle nodes, which leaves the top job those that it had lent.
  const int slack = lends() ? kLendUpTo : 0;
  const int latest = model.last_limit();
  const JobId id = model.submit(top);
  for (stream(); model.is_pending(id); stream()) {
    model.advance();
    ASSERT_LE(model.now(), latest + 2 * kLongest) << model.history();
    ASSERT_LE(model.now(), std::max(latest, model.passed_until()) + slack) << model.history();
  }
}

/// For a long run, set SIMULATION_SEEDS.
unsigned seed_count() {
  const char* wanted = std::getenv("SIMULATION_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  return static_cast<unsigned>(parse_whole(wanted == nullptr ? "" : wanted).value_or(60));
}

INSTANTIATE_TEST_SUITE_P(Seeds, Simulation, testing::Range(0U, seed_count()));

}  // namespace
}  // namespace steward::simulation
