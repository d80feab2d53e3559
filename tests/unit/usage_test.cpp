#include "report/usage.hpp"

#include <random>

#include "report/html.hpp"
#include "sites.hpp"

namespace steward {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Not;

constexpr TimeSpan kPeriod{1'000'000, 1'001'000};
enum User : Uid { kPhysicist, kChemist, kDean, kEconomist, kGuest, kBoth, kGone };

const Identity* find_user(Uid uid) {
  static const std::vector<Identity> users{{kPhysicist, "phys", "", {"physics"}},
                                           {kChemist, "chem", "", {"chemistry"}},
                                           {kDean, "dean", "", {"science"}},
                                           {kEconomist, "econ", "", {"economics"}},
                                           {kGuest, "guest", "", {}},
                                           {kBoth, "both", "", {"economics", "physics"}},
                                           {kGone, "", "", {}}};
  return &users.at(uid);
}

std::shared_ptr<const Site> campus() {
  return site_of(table_of({{"c1,e1,n1,s1"}, {"p1", 1, 4000, 12, 2}}), R"(version: 1
owners:
  economics: {groups: [economics], nodes: e1}
  physics:   {groups: [physics], nodes: p1, parent: science}
  science:   {groups: [science], nodes: s1}
  chemistry: {groups: [chemistry], nodes: c1, parent: science}
)");
}

PastJob job_of(Uid uid, std::string_view nodes, std::uint64_t cpus, std::uint64_t gpus = 0) {
  return {.uid = uid,
          .ran = {kPeriod.start, kPeriod.start + 1},
          .seconds = 1,
          .nodes = nodes,
          .cpus = cpus,
          .gpus = gpus};
}

Usage usage_of(const Site& site, const std::vector<PastJob>& jobs, const HistoryScope& scope = {}) {
  UsageMeter meter(site, no_records(), kPeriod, scope, find_user);
  for (const PastJob& job : jobs) meter.add(job);
  return meter.result();
}

/// Every figure that is not zero, such as "physics own 4".
std::string figures(const Usage& usage, Metered resource) {
  Names found;
  for (const OwnerUsage& owner : usage.owners) {
    const Use& use = owner.use[resource];
    for (const auto& [name, value] : {std::pair{"own", use.own},
                                      std::pair{"lent", use.lent},
                                      {"borrowed", use.borrowed},
                                      {"pool", use.pool}}) {
      if (value != 0) found.push_back(text("{} {} {}", owner.name, name, value));
    }
  }
  return join(found, ", ");
}

TEST(Usage, EachJobIsBookedToItsHostAndItsOwner) {
  struct Case {
    const char* name;
    PastJob job;
    const char* want;
  };
  const std::vector<Case> cases{
      {"at_home", job_of(kPhysicist, "p1", 4), "science own 4, physics own 4"},
      {"on_the_parent", job_of(kPhysicist, "s1", 4), "science own 4, physics borrowed 4"},
      {"on_a_sibling", job_of(kPhysicist, "c1", 4),
       "science own 4, physics borrowed 4, chemistry lent 4"},
      {"parent_on_a_child", job_of(kDean, "p1", 4), "science own 4, physics lent 4"},
      {"in_another_faculty", job_of(kPhysicist, "e1", 4),
       "economics lent 4, science borrowed 4, physics borrowed 4"},
      {"guest", job_of(kGuest, "e1", 4), "economics lent 4"},
      {"pool", job_of(kChemist, "n1", 4), "science pool 4, chemistry pool 4"},
      {"two_owners_at_home", job_of(kBoth, "e1", 4), "economics own 4"},
      {"two_owners_borrow_once", job_of(kBoth, "c1", 4),
       "science own 4, physics borrowed 4, chemistry lent 4"},
      {"even_over_two_owners", job_of(kGuest, "e1,p1", 4),
       "economics lent 2, science lent 2, physics lent 2"},
      {"whole_unequal_nodes", job_of(kGuest, "e1,p1", 16),
       "economics lent 4, science lent 12, physics lent 12"},
      {"a_node_is_gone", job_of(kEconomist, "e1,old1", 8), "economics own 4, economics pool 4"},
  };
  const auto site = campus();
  for (const Case& one : cases) {
    const Usage usage = usage_of(*site, {one.job});
    const Use& total = usage.total[kCpuTime];
    EXPECT_EQ(figures(usage, kCpuTime), one.want) << one.name;
    EXPECT_EQ(total.own + total.lent + total.pool, one.job.cpus) << one.name;
  }
}

TEST(Usage, GpusCountOnTheNodesThatHaveThem) {
  EXPECT_EQ(figures(usage_of(*campus(), {job_of(kEconomist, "e1,p1", 2, 2)}), kGpuTime),
            "economics borrowed 2, science lent 2, physics lent 2");
}

TEST(Usage, IdleIsTheRestAndParentsComeFirst) {
  const Usage usage = usage_of(*campus(), {job_of(kPhysicist, "p1", 10)});
  Names idle;
  for (const OwnerUsage& owner : usage.owners)
    idle.push_back(text("{} {}", owner.name, owner.use[kCpuTime].idle()));
  EXPECT_THAT(idle,
              ElementsAre("economics 4000", "science 19990", "physics 11990", "chemistry 4000"));
}

TEST(Usage, TheChartHasTheSameSecondsAsTheTable) {
  PastJob job = job_of(kEconomist, "e1", 2);
  job.ran = {kPeriod.start + 5, kPeriod.start + 25};
  job.seconds = 10;  // Suspended for half of the time.
  const Use use = usage_of(*campus(), {job}).total[kCpuTime];
  EXPECT_EQ(use.own, 20);
  EXPECT_THAT(std::vector(use.own_by_step.begin(), use.own_by_step.begin() + 4),
              ElementsAre(5, 10, 5, 0));
}

TEST(Usage, AGuaranteeCountsItsHoldersJobsOnItsNodes) {
  const auto site = site_of(table_of({{"a[1-2]"}, {"g1", 1, 4000, 8, 2}}), R"(version: 1
guarantees:
  whole: {groups: [physics], count: 1, from: "gpus=0"}
  share: {groups: [physics], cpus: 4, gpus: 1, from: "gpus>0"}
)");
  const Usage usage =
      usage_of(*site, {job_of(kPhysicist, "a1,g1", 4, 2), job_of(kGuest, "a2,g1", 4)});
  Names rows;
  for (const GuaranteeUsage& row : usage.guarantees)
    rows.push_back(text("{} {} {} of {}", row.name, row.unit, row.used, row.guaranteed));
  EXPECT_THAT(rows,
              ElementsAre("whole node 0.5 of 1000", "share CPU 2 of 4000", "share GPU 2 of 1000"));
}

TEST(Usage, SaysWhatItCannotKnow) {
  const auto site = campus();
  EXPECT_THAT(usage_of(*site, {}).notes, ElementsAre(HasSubstr("no job ran from")));
  EXPECT_THAT(usage_of(*site, {job_of(kGone, "old1", 1)}, {.has_gpus = false}).notes,
              ElementsAre(HasSubstr("does not record GPUs"), HasSubstr("1 job ran on nodes that"),
                          HasSubstr("1 job came from users")));
}

TEST(Usage, ThePageKeepsNamesAsText) {
  const std::string page = usage_page(usage_of(*campus(), {}), "<script>{}");
  EXPECT_THAT(page, HasSubstr("Use of &#60;script&#62;{} by owner"));
  EXPECT_THAT(page, Not(HasSubstr("nan")));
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
