// What the guarantees make of a queue: who passes it, and who is told that the holds are why it
// waits.

#include <gtest/gtest.h>

#include <deque>

#include "guarantee/loans.hpp"
#include "guarantee/plan.hpp"
#include "tests/unit/guarantee_bench.hpp"

namespace steward {
namespace {

struct Queued {
  std::uint64_t nodes;
  int minutes;
  Mask suitable = kAll;
};

/// Jobs 1, 2, ... of one holder, in the order of their priority. It has 4 nodes, and uses 2 for 30
/// more minutes. Nodes 11 and 12 are busy with a stranger's job.
std::vector<JobId> starts_of(const std::vector<Queued>& queue) {
  Bench bench({{{{kNode, 4}}, set_of(kAll)}});
  bench.ledger.add(100, {holder(0), 1800, {0, 1}});
  bench.ledger.add(101, {stranger(), 36000, {11, 12}});
  const PlannedJobs planned;
  Snapshot snapshot{&bench.ledger, &bench.health, &planned};
  std::deque<NodeSet> suitable;
  for (const Queued& job : queue) {
    snapshot.queue.push_back(
        {{1, 1, static_cast<JobId>(snapshot.queue.size() + 1)}, snapshot.shapes.size()});
    snapshot.shapes.push_back({holder(0, job.minutes),
                               {{kNode, job.nodes}, {kCpu, job.nodes}},
                               {{kCpu, 1}},
                               true,
                               false,
                               &suitable.emplace_back(set_of(job.suitable))});
  }
  std::vector<JobId> ids;
  for (const Start& start : plan(snapshot).starts) ids.push_back(start.id);
  return ids;
}

TEST(Plan, KeepsAHoldersOwnOrder) {
  struct Case {
    const char* name;
    std::vector<Queued> queue;
    std::vector<JobId> starts;
  };
  for (const Case& row : std::vector<Case>{
           {"as many as fit", {{1, 60}, {1, 60}, {1, 60}}, {1, 2}},
           {"a small job would delay a large one", {{4, 60}, {1, 60}}, {}},
           {"a small job ends in time", {{4, 60}, {1, 30}}, {2}},
           {"a small job fits beside a large one", {{3, 60}, {1, 60}, {1, 60}}, {2}},
           {"a job that waits for busy nodes blocks none", {{2, 60, 0x1800}, {2, 60}}, {2}},
           {"a job beyond the guarantee is for backfill to plan", {{9, 60}, {1, 60}}, {2}}}) {
    EXPECT_EQ(starts_of(row.queue), row.starts) << row.name;
  }
}

/// 12 CPUs of three nodes are guaranteed and lent, and strangers have the other 12.
class FullQueue : public testing::Test {
 protected:
  FullQueue() { bench.ledger.add(100, {stranger(), 600, {0, 1}, {{{kCpu, 8}}, {{kCpu, 4}}}}); }

  void submit(const Claim& claim, std::uint64_t cpus, std::size_t tasks = 1, JobId het_leader = 0) {
    const auto id = static_cast<JobId>(snapshot.queue.size() + 1);
    snapshot.queue.push_back({.rank = {1, 1, id},
                              .shape = snapshot.shapes.size(),
                              .tasks = tasks,
                              .het_leader = het_leader});
    snapshot.shapes.push_back(
        {claim, {{kNode, 1}, {kCpu, cpus}}, {{kCpu, 1}}, false, false, &nodes});
  }

  NodeSet nodes = set_of(0b111);
  Bench bench{{{{{kCpu, 12}}, nodes, kToBorrowers}}};
  PlannedJobs planned;
  Snapshot snapshot{&bench.ledger, &bench.health, &planned};
};

TEST_F(FullQueue, LendsWhatIsHeldWhoeverElseWaits) {
  submit(stranger(), 1);
  submit(borrower(), 13);
  submit(borrower(), 2, 100);
  const std::vector<Start> starts = plan(snapshot).starts;
  ASSERT_EQ(starts.size(), 1U);
  EXPECT_EQ(starts[0].id, 3U);
  EXPECT_EQ(starts[0].times, 6U);
  EXPECT_EQ(starts[0].right, Start::Right::kLoan);
}

TEST_F(FullQueue, LendsNoMoreThanTheGuaranteeAheadOfTheQueue) {
  bench.ledger.add(100, {borrower(), 600, {0, 1}, {{{kCpu, 6}}}});
  submit(borrower(), 1);
  EXPECT_TRUE(plan(snapshot).starts.empty());
}

TEST(Loans, CountBorrowersOnlyAgainstTheirOwnPool) {
  Bench bench(
      {{{{kCpu, 2}}, set_of(0b01), kToBorrowers}, {{{kCpu, 4}}, set_of(0b10), kToBorrowers}});
  bench.ledger.add(1, {borrower(), 600, {0}, {{{kCpu, 8}}}});
  const Holds holds(bench.scene());
  const std::vector<Loan> loans =
      Lendable(bench.scene(), holds, borrower(), set_of(0b11))
          .loans_for({borrower(), {{kNode, 1}, {kCpu, 1}}, {{kCpu, 1}}});
  ASSERT_EQ(loans.size(), 1U);
  EXPECT_EQ(loans[0].nodes, set_of(0b10));
  EXPECT_EQ(loans[0].budget[kCpu], 4U);
}

TEST_F(FullQueue, LendsNothingWhileTheHolderWaits) {
  submit(borrower(), 1);
  submit(holder(0), 1);
  const std::vector<Start> starts = plan(snapshot).starts;
  ASSERT_EQ(starts.size(), 1U);
  EXPECT_EQ(starts[0].id, 2U);
}

TEST_F(FullQueue, StartsAHoldersHetJobAsOne) {
  submit(holder(0), 8, 1, 1);
  submit(holder(0), 4, 1, 1);
  const std::vector<Start> starts = plan(snapshot).starts;
  ASSERT_EQ(starts.size(), 1U);
  ASSERT_EQ(starts[0].companions.size(), 1U);
  EXPECT_EQ(starts[0].companions[0].right, Start::Right::kGuarantee);
}

TEST_F(FullQueue, BlamesTheHoldsOnlyForJobsThatWouldStartWithoutThem) {
  for (const std::uint64_t cpus : {8, 2, 4, 1}) submit(stranger(), cpus);
  EXPECT_EQ(plan(snapshot).held_jobs, std::vector<JobId>({1, 2}));
}

}  // namespace
}  // namespace steward
