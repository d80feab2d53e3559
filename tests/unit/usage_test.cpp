#include "report/usage_page.hpp"
#include "report/wording.hpp"
#include "reports.hpp"

namespace steward {
namespace {

using ::testing::ElementsAre;
using ::testing::Not;

std::shared_ptr<const Site> campus() {
  return site_of(table_of({{"c1,e1,n1,s1"}, {"p1", 1, 4000, 12, 2}}), R"(version: 1
owners:
  economics: {groups: [economics], nodes: e1}
  physics:   {groups: [physics], nodes: p1, parent: science}
  science:   {groups: [science], nodes: s1}
  chemistry: {groups: [chemistry], nodes: c1, parent: science}
)");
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
    const Use& total = usage.total.of("cpu");
    EXPECT_EQ(figures(usage, "cpu"), one.want) << one.name;
    EXPECT_EQ(total.used(), one.job.cpus) << one.name;
  }
}

TEST(Usage, GpusCountOnTheNodesThatHaveThem) {
  EXPECT_EQ(figures(usage_of(*campus(), {job_of(kEconomist, "e1,p1", 2, 2)}), "gpu"),
            "economics borrowed 2, science lent 2, physics lent 2");
}

TEST(Usage, IdleIsTheRestAndParentsComeFirst) {
  const Usage usage = usage_of(*campus(), {job_of(kPhysicist, "p1", 10)});
  Names idle;
  for (const OwnerUsage& owner : usage.owners)
    idle.push_back(text("{} {}", owner.name, owner.of("cpu").nodes.idle()));
  EXPECT_THAT(idle,
              ElementsAre("economics 4000", "science 19990", "physics 11990", "chemistry 4000"));
}

TEST(Usage, TheChartHasTheSameSecondsAsTheTable) {
  PastJob job = job_of(kEconomist, "e1", 2);
  job.ran = {kPeriod.start + 5, kPeriod.start + 25};
  job.seconds = 10;  // Suspended for half of the time.
  const Use use = usage_of(*campus(), {job}).total.of("cpu");
  EXPECT_EQ(use.nodes.own, 20);
  EXPECT_THAT(
      (std::array{use.by_step[0].own, use.by_step[1].own, use.by_step[2].own, use.by_step[3].own}),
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
  for (const GuaranteeUsage& guarantee : usage.guarantees) {
    for (const GuaranteeUsage::Amount& row : guarantee.amounts)
      rows.push_back(text("{} {} {} of {}", guarantee.name, row.unit, row.used, row.guaranteed));
  }
  EXPECT_THAT(rows,
              ElementsAre("whole node 0.5 of 1000", "share CPU 2 of 4000", "share GPU 2 of 1000"));
}

TEST(Usage, SaysWhatItCannotKnow) {
  const auto site = campus();
  EXPECT_THAT(usage_of(*site, {}).notes, ElementsAre(HasSubstr("no job ran from")));
  EXPECT_THAT(usage_of(*site, {job_of(kGone, "old1", 1)}, false).notes,
              ElementsAre(HasSubstr("does not record GPUs"), HasSubstr("1 job ran on nodes that"),
                          HasSubstr("1 job came from users")));
}

TEST(Usage, ThePageKeepsNamesAsText) {
  const std::string page = usage_page(usage_of(*campus(), {}), "<script>{}");
  EXPECT_THAT(page, HasSubstr("Use of &#60;script&#62;{} by owner"));
  EXPECT_THAT(page, Not(::testing::ContainsRegex("nan[^c]")));
}

TEST(Usage, AJobProvesWhoItsUserWasThen) {
  PastJob in_partition = job_of(kGone, "e1", 4);
  in_partition.partition = "economics";
  PastJob with_group = job_of(kGone, "n1", 2);
  with_group.group = "economics";
  EXPECT_EQ(figures(usage_of(*campus(), {in_partition, with_group}), "cpu"),
            "economics own 4, economics pool 2");
}

TEST(Usage, WaitsCountOnceAndWhereTheJobStarts) {
  const auto waiting = [](std::uint32_t id, UnixTime from, UnixTime to) {
    PastJob job = job_of(kPhysicist, "n1", 1);
    job.id = id;
    job.waited = {kPeriod.start + from, kPeriod.start + to};
    return job;
  };
  std::vector jobs{waiting(1, -70, 30),  waiting(1, 40, 500), waiting(2, 0, 20),
                   waiting(3, -900, -1), waiting(4, 0, 1000), waiting(5, 0, 700),
                   waiting(6, 0, 600)};
  jobs[0].end = PastJob::End::kRequeued;
  jobs[5].has_started = false;
  jobs[6].het_offset = 1;
  const Usage usage = usage_of(*campus(), jobs);
  Names waits;
  for (const OwnerUsage& owner : usage.owners)
    waits.push_back(text("{} {} {}", owner.name, owner.waits.jobs(), owner.waits.summary().mean));
  EXPECT_THAT(waits, ElementsAre("economics 0 0", "science 2 60", "physics 2 60", "chemistry 0 0"));
  EXPECT_EQ(usage.pools.back().waits.summary().max, 100);
}

TEST(Usage, GpusHaveTheirNodesTypeOrTheJobs) {
  auto table = std::make_shared<NodeTable>();
  table->add(0, "g1", {{1, 4000, 4, 1, 0, 2}, "", "gpu:a100:2"});
  table->add(1, "g2", {{1, 4000, 4, 1, 0, 4}, "", "gpu:a100:1,gpu:H100:3"});
  const auto site =
      site_of(table, "{version: 1, owners: {lab: {groups: physics, nodes: 'g[1-2]'}}}");
  PastJob typed = job_of(kGuest, "g2", 1, 2);
  typed.gpu_types[Resource("gpu:h100")] = 2;
  const Usage usage =
      usage_of(*site, {job_of(kPhysicist, "g1", 1, 2), typed, job_of(kPhysicist, "g2", 4, 4)});
  EXPECT_EQ(figures(usage, "gpu:a100"), "lab own 3");
  EXPECT_EQ(figures(usage, "gpu:h100"), "lab own 3, lab lent 2");
  EXPECT_EQ(usage.total.of("gpu:h100").nodes.capacity, 3000);
}

TEST(Usage, AnOwnersPageNamesNoOther) {
  Usage all = usage_of(*campus(), {job_of(kPhysicist, "c1", 3600), job_of(kChemist, "p1", 7200)});
  all.policy_notes = {"economics has an error"};
  const Usage usage = only_owner(all, " Physics").value();
  EXPECT_EQ(answer_for_owner(usage),
            "physics owns 1 node with 12 CPUs and 2 GPUs, with no end date. In this period it used "
            "nothing on its "
            "nodes, lent 2 CPU-hours and borrowed 1 CPU-hours; its one job waited 0 s.");
  for (const char* other : {"science", "chemistry", "economics"})
    EXPECT_THAT(owner_page(usage, "c"), Not(HasSubstr(other)));
  EXPECT_THAT(owner_page(only_owner(all, "science").value(), "c"), Not(HasSubstr("physics")));
  EXPECT_THAT(error_of(only_owner(all, "physic")), HasSubstr("did you mean physics?"));
}

}  // namespace
}  // namespace steward
