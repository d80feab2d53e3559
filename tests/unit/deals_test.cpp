// Each owner's terms, and guarantees by owner, by QOS and from a GrpTRES.

#include "directory/allow_lists.hpp"
#include "import/draft.hpp"
#include "review/adopted.hpp"
#include "routing/route.hpp"
#include "sites.hpp"

namespace steward {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Terms : public testing::Test {
 protected:
  Terms() {
    own.front().is_default = true;
    own.front().tier = 5;
    own.front().max_time = Minutes(60);
    settings.preemption = ClusterSettings::Preemption::kByPartition;
  }

  [[nodiscard]] std::shared_ptr<const Site> bind() const {
    const auto policy =
        std::make_shared<const Policy>(parse_policy("version: 1\n" + yaml, "f").value());
    const auto with = [&](const std::vector<Partition>& partitions) {
      return bind_site(policy, std::make_shared<Cluster>(table, partitions, false, settings),
                       roster);
    };
    std::vector<Partition> partitions = own;
    const auto bare = with(own);
    for (const ManagedPartition& managed : bare->managed) {
      if (managed.is_adopted) continue;
      partitions.push_back(managed.wanted);
      partitions.back().users.clear();
    }
    return with(partitions);
  }

  /// Each partition with its nodes, or the refusal.
  [[nodiscard]] std::string routed(const Identity& user, Minutes time, Job job = {}) const {
    job.user = &user;
    job.time_limit = time;
    const auto site = bind();
    const Verdict verdict = route(Fit(*site, job));
    if (const auto* refused = std::get_if<Refused>(&verdict)) return refused->reason;
    Names list;
    for (const Partition* partition : std::get<Routed>(verdict).partitions)
      list.push_back(partition->name + ':' + table->hostlist(partition->nodes));
    return join(list, " ");
  }

  const Identity guest{1, "gus", "gus", {"gus"}};
  const Identity kim{2, "kim", "kim", {"kim"}};
  const Identity member{3, "ana", "ana", {"a", "ana"}};
  Roster roster{.users = {{"kim", kim}}};
  std::shared_ptr<const NodeTable> table = table_of({{"a[1-2],b1,c1,g1"}});
  std::vector<Partition> own{partition_on(*table, "general", "g1")};
  ClusterSettings settings;
  std::string yaml = R"(classes:
  brief: {max_time: 1h, runs_on: any}
  short: {max_time: 4h, runs_on: any}
  long: {max_time: 7d, runs_on: affiliated}
  spare: {max_time: 3d, runs_on: any, preempt: requeue, grace: 5m}
owners:
  a: {groups: a, nodes: "a[1-2]", grace: 2h}
  b: {groups: b, nodes: b1, lend_to: brief}
  c: {users: kim, nodes: c1, lend_to: []}
)";
};

TEST_F(Terms, AGuestGetsTheNodesOfThoseWhoLendToItsClass) {
  EXPECT_EQ(routed(guest, Minutes(60)), "general:g1 steward-any-brief:a[1-2],b1");
  EXPECT_EQ(routed(guest, Minutes(61)), "steward-any:a[1-2]");
  EXPECT_EQ(routed(guest, Minutes(60), {.partitions = {"short"}}), "general:g1 steward-any:a[1-2]");
  EXPECT_THAT(routed(guest, Minutes(61), {.partitions = {"b"}}),
              HasSubstr("where guests may run 1:00:00"));
}

TEST_F(Terms, AClassNamesItsPartitionsOfEveryGrace) {
  EXPECT_EQ(routed(guest, Minutes(600), {.partitions = {"spare"}}), "spare:g1 spare-2h:a[1-2]");
  EXPECT_EQ(bind()->managed_named("spare-2h")->wanted.grace, std::chrono::hours(2));
  settings.preemption = ClusterSettings::Preemption::kByQos;
  EXPECT_THAT(bind()->findings.errors, testing::Contains(HasSubstr("the grace time is the QOS's")));
}

TEST_F(Terms, AnAutomaticClassComesLastAndOnlyForAJobThatCanBeRequeued) {
  yaml.insert(yaml.find("grace: 5m"), "automatic: true, ");
  EXPECT_EQ(routed(kim, Minutes(600)), "c:c1 spare:g1 spare-2h:a[1-2]");
  EXPECT_EQ(routed(kim, Minutes(600), {.is_interactive = true}), "c:c1");
  EXPECT_EQ(routed(kim, Minutes(600), {.partitions = {"long"}}), "c:c1");
}

TEST_F(Terms, OnlyTheNamedUsersAreAddedToTheirPartitionAndTheyAreTakenOutAgain) {
  EXPECT_EQ(bind()->managed_named("c")->wanted.groups, Names{"root"});
  EXPECT_THAT(routed(guest, Minutes(60), {.partitions = {"c"}}), HasSubstr("is not open to gus"));
  using Uids = std::vector<Uid>;
  AllowLists lists;
  lists.expect(*bind(), {});
  EXPECT_EQ(lists.amended("c", Uids{}), Uids{2});
  lists.applied("c", Uids{});
  yaml = "";
  lists.expect(*bind(), {});
  EXPECT_EQ(lists.amended("c", Uids{2}), Uids{kNobodysUid});
}

TEST_F(Terms, AnOwnerHasSeveralPartitions) {
  for (const char* node : {"a1", "a2"}) {
    own.push_back(partition_on(*table, text("lab-{}", node), node));
    own.back().groups = {"a"};
  }
  own.back().max_time = Minutes(120);
  yaml = "owners: {a: {partition: [lab-a1, lab-a2]}}";
  EXPECT_EQ(table->hostlist(bind()->owners[0].nodes), "a[1-2]");
  EXPECT_EQ(routed(member, Minutes(120)), "lab-a1:a1 lab-a2:a2");
  EXPECT_EQ(routed(member, Minutes(121)), "lab-a1:a1");
}

TEST_F(Terms, AQosNarrowsTheOtherMembersAndAnOwnerGivesItsOwn) {
  yaml += "guarantees: {x: {groups: a, qos: Paid, cpus: 1, from: general}, y: {owner: c, cpus: 1}}";
  const auto site = bind();
  EXPECT_THAT(site->holders->all_of({&member, "", {}, "paid"}), ElementsAre(0));
  EXPECT_THAT(site->holders->all_of({&member, "", {}, "burst"}), IsEmpty());
  EXPECT_THAT(site->holders->all_of({&kim, "", {}, "paid"}), ElementsAre(1));
}

TEST_F(Terms, AnAuditedGuaranteeRefusesNothing) {
  yaml = "guarantees: {x: {groups: a, count: 1, mode: audit}}";
  EXPECT_EQ(routed(guest, Minutes(60)), "general:g1");
  yaml = "guarantees: {x: {groups: a, count: 1}}";
  EXPECT_THAT(routed(guest, Minutes(60)), HasSubstr("guaranteed to others"));
}

GroupLimit limit_of(std::string name, std::string_view words, MemberKind kind = kWithQos) {
  Tres beyond;
  from_words(words).for_each(
      [&](Resource resource, std::uint64_t count) { beyond[resource] = count + 1; });
  return {kind, std::move(name), beyond};
}

TEST(AdoptedAmounts, AreThePartOfAGrpTresThatCanBeKept) {
  const auto kept = [](const char* words) {
    const std::optional<Tres> amount = amount_of(limit_of("q", words), {});
    return amount ? to_words(*amount) : "(nothing)";
  };
  EXPECT_EQ(kept("node=2"), "node=2");
  EXPECT_EQ(kept("node=2,cpu=8,mem=100,billing=9"), "cpu=8,mem=100");
  EXPECT_EQ(kept("gpu=3,gpu:a100=2,gpu:t4=1"), "gpu:a100=2,gpu:t4=1");
  EXPECT_EQ(kept("gpu=3,gpu:a100=2"), "gpu=3");
  EXPECT_EQ(kept("billing=9"), "(nothing)");
  EXPECT_EQ(amount_of({kWithQos, "suspended", {{kCpu, 1}, {kGpu, 5}}}, {}), Tres());
}

TEST(AdoptedAmounts, FollowWhatFitsAndKeepTheLastGoodOtherwise) {
  const auto site =
      site_of(table_of({{"n[1-3]"}}),
              "{version: 1, guarantees: {a: {qos: a}, b: {qos: b}, c: {accounts: c}}}");
  const auto cpus = [](std::uint64_t a, std::uint64_t b, std::uint64_t c) {
    return AdoptedAmounts{
        {"qos a", {{kCpu, a}}}, {"qos b", {{kCpu, b}}}, {"account c", {{kCpu, c}}}};
  };
  const auto adopt = [&](const AdoptedAmounts& last, const AdoptedAmounts& wanted) {
    return adopt_amounts(site->policy, site->cluster, {.amounts = last}, wanted, site->time);
  };
  EXPECT_EQ(adopt(cpus(4, 4, 4), cpus(8, 2, 2)).amounts, cpus(8, 2, 2));
  const Adoption partly = adopt(cpus(2, 2, 2), cpus(40, 4, 1));
  EXPECT_EQ(partly.amounts, cpus(2, 4, 1));
  EXPECT_THAT(partly.findings.errors,
              ElementsAre(HasSubstr("qos a has a GrpTRES of 40 CPUs, which cannot be kept")));
  EXPECT_EQ(partly.objection, std::nullopt);
  EXPECT_EQ(adopt(cpus(2, 2, 2), {}).amounts, cpus(2, 2, 2));
  EXPECT_THAT(adopt({}, cpus(40, 4, 1)).objection.value_or(""), HasSubstr("guarantees.a"));
}

class CondoByQos : public Records {
  [[nodiscard]] bool has_accounts() const override { return true; }
  [[nodiscard]] std::vector<Qos> all_qos() const override {
    return {{.name = "alpha", .preempts = {"low"}, .priority = 9},
            {"burst"},
            {"low"},
            {"normal"},
            {"vast"}};
  }
  [[nodiscard]] std::vector<UserAssociation> all_associations() const override {
    return {{"ana", "", {"a", {}, false, {"alpha", "burst", "low", "normal"}, "alpha"}},
            {"ben", "", {"b", {}, false, {"low", "normal", "vast"}, "normal"}}};
  }
  [[nodiscard]] std::vector<GroupLimit> group_limits(MemberKind kind) const override {
    if (kind == kByAccount)
      return {limit_of("a", "cpu=8", kind), limit_of("b", "cpu=2", kind),
              limit_of("root", "cpu=8", kind)};
    return {limit_of("burst", "cpu=8"), limit_of("alpha", "cpu=4"), limit_of("low", "cpu=8"),
            limit_of("normal", "cpu=8"), limit_of("vast", "cpu=99")};
  }
};

TEST(Import, OffersEachGroupsOwnGrpTresAsAnAudit) {
  const auto table = table_of({{"n[1-3]"}});
  const auto cluster = std::make_shared<const Cluster>(
      table, std::vector{partition_on(*table, "main", "n[1-3]")}, false,
      ClusterSettings{.preemption = ClusterSettings::Preemption::kByQos,
                      .preempt_mode = PreemptMode::kRequeue,
                      .enforces_associations = true,
                      .enforces_qos = true});
  const PolicyDraft draft = draft_policy(cluster, CondoByQos(), {});
  const std::string yaml = write_draft(draft, *table);
  EXPECT_EQ(parse_policy(yaml, "f").value().guarantees.size(), 2U);
  EXPECT_THAT(yaml, HasSubstr("alpha: {qos: alpha, lend_to: [low], mode: audit}"));
  EXPECT_THAT(yaml, HasSubstr("b: {accounts: b, mode: audit}"));
  for (const char* name :
       {"qos burst", "qos low", "qos normal", "qos vast", "account a", "account root"})
    EXPECT_THAT(draft.not_expressed,
                testing::Contains(HasSubstr(text("{} is no guarantee", name))));
}

}  // namespace
}  // namespace steward
