// A period's figures go by the owners, the nodes and the accounts of that period.

#include "report/wording.hpp"
#include "reports.hpp"

namespace steward {
namespace {

std::string capacities(const Usage& usage) {
  Names all;
  for (const OwnerUsage& owner : usage.owners)
    all.push_back(text("{} {}", owner.name, owner.of("cpu").nodes.capacity));
  for (const PoolUsage& pool : usage.pools)
    all.push_back(text("{} {}", pool.name, pool.of("cpu").nodes.capacity));
  return join(all, ", ");
}

Chapter recorded(const Site& site, UnixTime since) {
  Chapter chapter = chapter_of(site);
  chapter.record = record_of(site, {});
  chapter.since = chapter.record->since = since;
  return chapter;
}

std::shared_ptr<const Site> with_partition(const std::shared_ptr<const NodeTable>& table,
                                           Partition partition, const char* yaml,
                                           const ClusterSettings& settings = {}) {
  return bind_site(
      std::make_shared<const Policy>(parse_policy(yaml, "steward.yaml").value()),
      std::make_shared<Cluster>(table, std::vector{std::move(partition)}, false, settings), {});
}

TEST(UsageHistory, APurchaseCountsFromItsDateAndSplitsAJob) {
  const auto site = site_of(table_of({{"p[1-2]"}}), text(R"(version: 1
owners:
  physics: {{groups: physics, purchases: [{{nodes: p1, until: 2031-01-31}}, {{nodes: p2, since: {}}}]}}
)",
                                                         format_moment(kPeriod.start + 600)));
  const Usage usage = usage_of(*site, {job_of(kPhysicist, "p2", 1, 0, during(500, 900))});
  EXPECT_EQ(capacities(usage), "physics 5600, (other) 2400");
  EXPECT_EQ(figures(usage, "cpu"), "physics own 300, physics pool 100");
  EXPECT_THAT(answer_for_owner(only_owner(usage, "physics").value()),
              HasSubstr("owns 2 nodes with 8 CPUs (p1 until 2031-01-31; p2 with no end date)."));
}

TEST(UsageHistory, AnOwnerThatLeftWithItsNodesAndItsPartitionIsStillThere) {
  const auto table = table_of({{"a1", 1, 4000, 16}, {"n1"}});
  Partition lab = partition_on(*table, "lab", "a1");
  lab.groups = {"physics"};
  const auto then = with_partition(table, lab, "{version: 1, owners: {physics: {partition: lab}}}");
  const auto today = site_of(table_of({{"n1", 1, 4000, 64}}), "version: 1");
  const Usage usage = usage_of(
      *today->cluster,
      {{recorded(*then, kAlways), recorded(*today, kPeriod.start + 500)},
       {.registrations = {{0, "a1,n1"}, {kPeriod.start + 500, "n1"}}}},
      {job_of(kPhysicist, "a1", 3), job_of(kChemist, "a1", 2), job_of(kPhysicist, "n1", 1)});
  EXPECT_EQ(capacities(usage), "physics 8000, main 34000");
  EXPECT_EQ(figures(usage, "cpu"), "physics own 3, physics lent 2, physics pool 1");
  EXPECT_THAT(
      answer_for_owner(only_owner(usage, "physics").value()),
      HasSubstr("physics owned 1 node with 16 CPUs until " + format_moment(kPeriod.start + 500)));
}

TEST(UsageHistory, AFilterKeepsTheNodesThatItMatchedThen) {
  const char* policy = "{version: 1, owners: {physics: {groups: physics, match: weight>5}}}";
  const auto then = site_of(table_of({{"a1", 9}, {"a2", 1}}), policy);
  const auto today = site_of(table_of({{"a1", 1}, {"a2", 9}}), policy);
  EXPECT_EQ(figures(usage_of(*today->cluster, {{recorded(*then, kAlways)}},
                             {job_of(kPhysicist, "a1", 3)}),
                    "cpu"),
            "physics own 3");
}

TEST(UsageHistory, NodesCountWhileTheClusterHadThem) {
  const auto site = site_of(table_of({{"p[1-3]"}}),
                            "{version: 1, owners: {physics: {groups: physics, nodes: 'p[1-3]'}}}");
  const NodeEvents events{.registrations = {{kPeriod.start + 100, "p[1,3],old[1-2]", {{kCpu, 28}}},
                                            {kPeriod.start + 750, "p[1-3]"}},
                          .outages = {{NodeOutage::Kind::kFuture, "p3", during(100, 900)}}};
  const Usage usage = usage_of(*site->cluster, {{chapter_of(*site)}, events}, {});
  EXPECT_EQ(capacities(usage), "physics 5400, (other) 15000");
  EXPECT_THAT(join(usage.notes), HasSubstr("the size of 2 nodes"));
}

TEST(UsageHistory, DownIsNotIdleAndCountsOnce) {
  const auto site = site_of(table_of({{"p[1-2]"}}),
                            "{version: 1, owners: {physics: {groups: physics, nodes: 'p[1-2]'}}}");
  const NodeEvents events{
      .outages = {{NodeOutage::Kind::kDown, "p1", during(-50, 150)},
                  {NodeOutage::Kind::kMaintenance, "p[1-2]", during(100, 200)},
                  {NodeOutage::Kind::kDrained, "p2", {kPeriod.start + 990, kNever}}}};
  const Usage usage = usage_of(*site->cluster, {{chapter_of(*site)}, events},
                               {job_of(kGuest, "p2", 2, 0, during(190, 210))});
  EXPECT_EQ(figures(usage, "cpu"), "physics lent 40, physics down 1220");
  EXPECT_EQ(usage.total.of("cpu").nodes.idle(), 8000 - 40 - 1220);
}

TEST(UsageHistory, SubAccountsAndGuestsAccountsFindTheirOwner) {
  const auto table = table_of({{"a1,b1"}});
  Partition guests = partition_on(*table, "guest", "a1,b1");
  guests.accounts = {"visitors"};
  const auto site = with_partition(
      table, guests, R"(version: 1
owners: {alpha: {accounts: alpha, nodes: a1}, beta: {accounts: beta, nodes: b1}}
classes: {spare: {max_time: 1d, runs_on: any, preempt: cancel, partition: guest}}
)",
      {.preemption = ClusterSettings::Preemption::kByPartition, .has_account_tree = true});
  AccountTree accounts;
  accounts.add_account("grant", "alpha");
  accounts.add_user("phys", "grant", {}, true);
  const auto under = [](const char* account, std::uint64_t cpus) {
    PastJob job = job_of(kPhysicist, "b1", cpus);
    job.account = account;
    return job;
  };
  const Usage usage =
      usage_of(*site->cluster, {.chapters = {chapter_of(*site)}, .records = &accounts},
               {under("grant", 1), under("visitors", 2), under("other", 4)});
  EXPECT_EQ(figures(usage, "cpu"), "alpha borrowed 3, beta lent 7");
}

}  // namespace
}  // namespace steward
