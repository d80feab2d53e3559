// The gates of adopted partitions, in the generated ones and in who is a member.

#include "admission/admit.hpp"
#include "routing/route.hpp"
#include "site/conf_lines.hpp"
#include "site/drift.hpp"
#include "tests/unit/sites.hpp"

namespace steward {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

/// The site has `general` on n1, and the partitions `a` on n2 and `b` on n3. The faculty has n4.
class Labs : public testing::Test {
 protected:
  Labs() {
    for (const auto& [name, host] : {std::pair{"general", "n1"}, {"a", "n2"}, {"b", "n3"}})
      partitions.push_back(partition_on(*nodes, name, host));
    partitions[0].is_default = true;
    partitions[2].groups = {"b"};
    settings.preemption = ClusterSettings::Preemption::kByPartition;
  }

  PartitionAccess& pool() { return partitions[0]; }
  Partition& a() { return partitions[1]; }
  PartitionAccess& b() { return partitions[2]; }

  std::shared_ptr<const Site> bind(const std::string& more = "") {
    const std::string yaml = text(
        "version: 1\nowners:\n  fac: {{groups: fac, nodes: n4}}\n  a: {{partition: a, parent: "
        "fac{}}}\n  b: {{partition: b, parent: fac}}\n{}",
        members_of_a, more);
    return bind_site(std::make_shared<const Policy>(parse_policy(yaml, "f").value()),
                     std::make_shared<Cluster>(nodes, partitions, false, settings), {});
  }

  /// The generated partitions whose names start so, each with its gates.
  std::string generated(const std::string& start, const std::string& more = "") {
    Names lines;
    const auto site = bind(more);
    for (const ManagedPartition& managed : site->managed) {
      if (!managed.is_adopted && managed.wanted.name.starts_with(start))
        lines.push_back(managed.wanted.name + " " + describe(managed.wanted));
    }
    return join(lines, "; ");
  }

  std::string owners_of(const Job& job) {
    Names names;
    const auto site = bind();
    for (const Membership& m : site->memberships(job))
      names.push_back(site->owners[m.owner].entry->name);
    return join(names);
  }

  std::shared_ptr<const NodeTable> nodes = table_of({{"n[1-5]"}});
  std::vector<Partition> partitions;
  ClusterSettings settings;
  std::string members_of_a;
};

TEST_F(Labs, EachGatePassesToTheSpanAndTheParent) {
  for (const Setting& gate : std::vector<Setting>{{"DenyAccounts", "x"},
                                                  {"AllowQos", "x"},
                                                  {"DenyQos", "x"},
                                                  {"AllocNodes", "login[1-2]"},
                                                  {"RootOnly", "YES"},
                                                  {"DisableRootJobs", "YES"},
                                                  {"ReqResv", "YES"}}) {
    a().access() = access_from(gate).value();
    const std::string written = gate.key + "=" + gate.value;
    EXPECT_EQ(generated("a-"), "a-span " + written);
    EXPECT_EQ(generated("fac"), "fac AllowGroups=b,fac; fac-affiliates " + written);
    const auto site = bind();
    EXPECT_THAT(ConfLines(*site).line_of(*site->managed_named("a-span")), HasSubstr(written));
  }
}

TEST_F(Labs, MembersShareAPartitionOnlyIfOneListDiffers) {
  a().allowed_qos = {"a"};
  b() = {.allowed_qos = {"b"}};
  EXPECT_EQ(generated("fac-"), "fac-affiliates AllowQos=a,b");
  b() = {.groups = {"b"}, .denied_qos = {"low"}};
  EXPECT_EQ(generated("fac-"),
            "fac-affiliates AllowGroups=b DenyQos=low; fac-affiliates-qos AllowQos=a");
  a().access() = {.groups = {"a"}, .denied_qos = {"low"}};
  EXPECT_EQ(generated("fac-"), "fac-affiliates AllowGroups=a,b DenyQos=low");
  a().denied_qos = {"high"};
  EXPECT_EQ(
      generated("fac-"),
      "fac-affiliates AllowGroups=a DenyQos=high; fac-affiliates-b AllowGroups=b DenyQos=low");
  a().access() = {};
  EXPECT_EQ(generated("fac-"), "fac-affiliates AllowGroups=b DenyQos=low");
  EXPECT_TRUE(bind()->managed_named("fac")->wanted.is_open());
}

TEST_F(Labs, AGateOfTheWholeClusterIsNoOwners) {
  a().groups = {"a"};
  a().refuses_root = settings.refuses_root = true;
  EXPECT_EQ(generated("fac"), "fac AllowGroups=a,b,fac");
}

TEST_F(Labs, AStoppedPartitionStopsItsSpan) {
  a().takes_jobs = false;
  EXPECT_EQ(generated("fac"), "fac AllowGroups=b,fac");
  const auto site = bind();
  EXPECT_THAT(ConfLines(*site).line_of(*site->managed_named("a-span")), HasSubstr("State=DRAIN"));
  a().groups = {"a"};
  EXPECT_EQ(generated("fac"), "fac AllowGroups=a,b,fac");
}

TEST_F(Labs, NamedMembersMeetThePartitionsOtherGates) {
  members_of_a = ", groups: a";
  a().access() = {.groups = {"a"}, .accounts = {"grant"}};
  EXPECT_EQ(generated("a-"), "a-span AllowGroups=a AllowAccounts=grant");
  members_of_a = ", groups: a, accounts: [x, y]";
  a().access() = {.groups = {"a"}, .denied_accounts = {"y"}};
  EXPECT_EQ(generated("a-s"),
            "a-span AllowGroups=a DenyAccounts=y; a-span-accounts AllowAccounts=x");
  settings.has_account_tree = true;
  EXPECT_THAT(bind()->findings.errors, ElementsAre(HasSubstr("partition a has DenyAccounts")));
  EXPECT_EQ(generated("a-"), "a-span AllowGroups=a DenyAccounts=y");
}

TEST_F(Labs, AnOptionClosesFurtherButOpensNothing) {
  a().allowed_qos = {"a", "long"};
  for (const auto& [option, want] : std::vector<std::pair<std::string, std::string>>{
           {"AllowQos: 'long, normal'", "AllowQos=long "},
           {"AllowQos: ALL", "AllowQos=a,long "},
           {"AllowQos: ''", "AllowQos=a,long "},
           {"DenyQos: LONG", "AllowQos=a "}}) {
    const auto site = bind("partition_options: {'*': {" + option + "}}");
    const std::string line = ConfLines(*site).line_of(*site->managed_named("a-span"));
    EXPECT_THAT(line, HasSubstr(want)) << option;
    EXPECT_EQ(line.find("AllowQos"), line.rfind("AllowQos")) << line;
  }
  EXPECT_THAT(bind("partition_options: {a-span: {AllowQos: normal}}")->findings.errors,
              ElementsAre(HasSubstr("with AllowQos=normal from partition_options, partition a-span "
                                    "would admit nobody; it needs AllowQos=a,long")));
}

TEST_F(Labs, GuestsGetThePoolOnlyAsFarAsItIsOpen) {
  const std::string scavenge = "classes: {s: {max_time: 1d, runs_on: any, preempt: cancel}}\n";
  const auto nodes_of_class = [&](const std::string& more) {
    return nodes->hostlist(bind(scavenge + more)->managed_named("s")->wanted.nodes);
  };
  EXPECT_EQ(nodes_of_class(""), "n[1-4]");
  pool().denied_accounts = {"banned"};
  EXPECT_EQ(nodes_of_class(""), "n[2-4]");
  EXPECT_EQ(nodes_of_class("partition_options: {s: {DenyAccounts: banned}}"), "n[1-4]");
  partitions.push_back(partition_on(*nodes, "debug", "n1"));
  EXPECT_EQ(nodes_of_class(""), "n[1-4]");
}

TEST_F(Labs, AMemberPassesEveryGate) {
  const Identity member{7, "u", "", {"b"}};
  a().allowed_qos = {"a"};
  b().denied_accounts = {"banned"};
  EXPECT_EQ(owners_of({}), "");
  EXPECT_EQ(owners_of({.qos = "normal"}), "");
  EXPECT_EQ(owners_of({.qos = "normal,A"}), "a");
  EXPECT_EQ(owners_of({.user = &member, .default_qos = "a"}), "a,b");
  EXPECT_EQ(owners_of({.user = &member, .account = "banned"}), "");
  EXPECT_EQ(owners_of({.user = &member, .account = "sub", .parent_accounts = {"banned"}}), "");
}

TEST_F(Labs, AnOpenPartitionFromAnOldConfIsAnErrorAndIsNotRoutedTo) {
  a().groups = {"a"};
  const auto before = bind();
  for (const ManagedPartition& managed : before->managed) {
    if (!managed.is_adopted) partitions.push_back(managed.wanted);
  }
  EXPECT_THAT(partition_drift(*bind()).errors, IsEmpty());
  a().denied_qos = {"low"};
  const auto site = bind();
  EXPECT_THAT(partition_drift(*site).errors,
              Contains("partition a-span has DenyQos=(none), but the policy needs low"));
  const Identity member{7, "u", "", {"a"}};
  const Admission admission =
      admit(*site, {.job = {.user = &member, .qos = "low", .resources = {.min_nodes = 2}}});
  EXPECT_THAT(admission.refusal.value().reason, HasSubstr("closed to qos low"));
}

}  // namespace
}  // namespace steward
