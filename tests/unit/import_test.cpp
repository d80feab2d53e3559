#include "import/draft.hpp"
#include "sites.hpp"

namespace steward {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;

struct Line {
  std::string name;
  std::string hosts;
  Names groups = {};
  unsigned tier = 5;
  PreemptMode preempt = PreemptMode::kOff;
};

std::shared_ptr<const Cluster> cluster_of(const std::vector<Line>& lines) {
  const auto table = table_of({{"n[1-9]"}});
  std::vector<Partition> partitions;
  for (const Line& line : lines) {
    Partition& partition = partitions.emplace_back(partition_on(*table, line.name, line.hosts));
    partition.groups = line.groups;
    partition.tier = line.tier;
    partition.preempt_mode = line.preempt;
  }
  return std::make_shared<Cluster>(
      table, partitions, false,
      ClusterSettings{.preemption = ClusterSettings::Preemption::kByPartition});
}

Names names_in(const std::vector<PolicyDraft::Entry>& entries) {
  Names names;
  for (const PolicyDraft::Entry& entry : entries) names.push_back(entry.name);
  return names;
}

TEST(Import, FindsTheBuyersAmongOverlappingPartitions) {
  const auto cluster = cluster_of({{"faculty", "n[1-6]", {"a", "b"}},
                                   {"a-debug", "n1", {"a"}},
                                   {"a-spare", "n[1-9]", {"a"}, 1, PreemptMode::kRequeue},
                                   {"a", "n[1-3]", {"a"}},
                                   {"b", "n[4-5]", {"b"}}});
  const PolicyDraft draft = draft_policy(cluster, no_records(), {"lua"});
  EXPECT_THAT(names_in(draft.owners), ElementsAre("a", "b"));
  EXPECT_THAT(names_in(draft.classes), ElementsAre("a-spare"));
  EXPECT_THAT(draft.not_expressed,
              ElementsAre(HasSubstr("faculty is no owner"), HasSubstr("a-debug is no owner"),
                          HasSubstr("job_submit/lua")));
}

TEST(Import, LeavesOutWhatTheCheckWouldRefuse) {
  // The owner at the same tier could not preempt the class.
  const auto cluster = cluster_of({{"high", "n1", {"a"}},
                                   {"low", "n2", {"b"}, 1},
                                   {"spare", "n[1-9]", {}, 1, PreemptMode::kCancel}});
  const PolicyDraft draft = draft_policy(cluster, no_records(), {});
  EXPECT_THAT(names_in(draft.owners), ElementsAre("high", "low"));
  EXPECT_TRUE(draft.classes.empty());
  EXPECT_THAT(draft.not_expressed, Contains(HasSubstr("spare is no class")));
}

TEST(Import, PoolsAreThePublicPartitionsWithSomethingThatTheDefaultLacks) {
  const auto table = table_of({{"c[1-4]"}, {"g[1-2]", 1, 8000, 4, 2}, {"m1", 1, 64000}});
  std::vector<Partition> partitions;
  for (const auto& [name, hosts] : {std::pair("gpu-debug", "g[1-2]"),
                                    {"gpu", "g1"},
                                    {"main", "c[1-3]"},
                                    {"other", "c4"},
                                    {"bigmem", "m1"},
                                    {"lab", "c3"}}) {
    partitions.push_back(partition_on(*table, name, hosts));
    partitions.back().groups = {"everyone"};
  }
  partitions[0].max_time = Minutes(30);
  partitions[2].is_default = true;
  partitions[5].groups = {"lab"};
  const auto cluster = std::make_shared<const Cluster>(table, partitions);
  const PolicyDraft draft = draft_policy(cluster, no_records(), {});
  EXPECT_THAT(names_in(draft.owners), ElementsAre("lab"));
  EXPECT_THAT(write_draft(draft, *table), HasSubstr("\npools: [main, bigmem, gpu]\n"));
}

TEST(Import, AnAccountThatTheOthersDenyIsTheGuests) {
  const auto table = table_of({{"n[1-9]"}});
  std::vector partitions{partition_on(*table, "long", "n[1-8]"),
                         partition_on(*table, "killable", "n[1-9]")};
  partitions[0].denied_accounts = partitions[1].accounts = {"guests"};
  for (Partition& partition : partitions) {
    partition.is_default = true;
    const auto cluster = std::make_shared<const Cluster>(
        table, partitions, false,
        ClusterSettings{.preemption = ClusterSettings::Preemption::kByQos,
                        .preempt_mode = PreemptMode::kRequeue});
    const PolicyDraft draft = draft_policy(cluster, no_records(), {});
    EXPECT_TRUE(draft.owners.empty());
    EXPECT_THAT(names_in(draft.classes), ElementsAre("killable"));
    partition.is_default = false;
  }
}

TEST(Import, AnyNameGivesAPolicyThatLoads) {
  const auto cluster = cluster_of({{"null", "n1", {"a\nb: c"}},
                                   {"it's", "n2", {"\xff{}"}},
                                   {"IT#S", "n3", {"c"}},
                                   {"007", "n4", {"d"}},
                                   {"bad\xff", "n5", {"e"}}});
  const auto policy =
      parse_policy(write_draft(draft_policy(cluster, no_records(), {}), cluster->nodes()), "draft");
  ASSERT_EQ(error_of(policy), "(no error)");
  Names adopted;
  for (const OwnerEntry& owner : policy->owners) adopted.push_back(join(owner.partitions));
  EXPECT_THAT(adopted, ElementsAre("null", "it's", "IT#S", "007"));
}

}  // namespace
}  // namespace steward
