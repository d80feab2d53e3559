#include "policy/as_audit.hpp"
#include "policy/bundle.hpp"
#include "review/review.hpp"
#include "routing/route.hpp"
#include "site/conf_lines.hpp"
#include "tests/unit/sites.hpp"

namespace steward {
namespace {

std::string replaced(std::string_view source, std::string_view from, std::string_view to) {
  std::string result(source);
  for (std::size_t at = result.find(from); at != std::string::npos;
       at = result.find(from, at + to.size()))
    result.replace(at, from.size(), to);
  return result;
}

Names lines_of(std::string_view yaml) {
  const auto site = site_of(faculty_nodes(), yaml);
  Names lines;
  for (const ManagedPartition& managed : site->managed)
    lines.push_back(ConfLines(*site).line_of(managed));
  return lines;
}

std::string problem_with(const std::string& yaml) {
  if (const auto policy = parse_policy(yaml, "steward.yaml"); !policy)
    return policy.error().message;
  return objection(*site_of(faculty_nodes(), yaml), {}, true).value_or("(none)");
}

TEST(Layout, LetsSlurmEnforceOwnership) {
  EXPECT_THAT(lines_of(kFaculty),
              testing::ElementsAre(
                  "PartitionName=science Nodes=s[1-2] AllowGroups=chemistry,physics,science "
                  "MaxTime=100:00:00 DefaultTime=4:00:00 PriorityTier=3 PreemptMode=OFF",
                  "PartitionName=physics Nodes=p[1-2] AllowGroups=physics MaxTime=200:00:00 "
                  "DefaultTime=4:00:00 PriorityTier=4 PreemptMode=OFF",
                  "PartitionName=physics-span Nodes=p[1-2],s[1-2] AllowGroups=physics "
                  "MaxTime=100:00:00 DefaultTime=4:00:00 PriorityTier=2 PreemptMode=OFF",
                  "PartitionName=chemistry Nodes=c[1-2] AllowGroups=chemistry MaxTime=100:00:00 "
                  "DefaultTime=4:00:00 PriorityTier=4 PreemptMode=OFF",
                  "PartitionName=chemistry-span Nodes=c[1-2],s[1-2] AllowGroups=chemistry "
                  "MaxTime=100:00:00 DefaultTime=4:00:00 PriorityTier=2 PreemptMode=OFF",
                  "PartitionName=steward-any Nodes=c[1-2],p[1-2],s[1-2] MaxTime=4:00:00 "
                  "DefaultTime=4:00:00 PriorityTier=1 PreemptMode=OFF Default=YES"));
}

TEST(Policy, ReadsAsUsersSaveAndTypeIt) {
  const Names clean = lines_of(kFaculty);
  for (const auto& [from, to] : std::vector<std::pair<std::string, std::string>>{
           {"\n", "\r\n"},
           {"\n", "  \n"},
           {"version", "\xEF\xBB\xBFversion"},
           {"version: 1", "---\nVersion: '1'"},
           {" 4h", " 4:00:00"},
           {"100h", "4-4"},
           {"200h", "12000"},
           {"[physics]", "physics"},
           {"max_time", "Max-Time"},
           {"any", "ANY"},
           {"parent: science", "parent: Science"},
           {"\"s[1-2]\"", "[s1, s2]"},
           {"\"s[1-2]\"", "'s1, s2'"},
           {"{groups: [science], ", "{<<: {groups: [science], nodes: p1}, "}}) {
    EXPECT_EQ(lines_of(replaced(kFaculty, from, to)), clean) << to;
  }
}

TEST(Policy, ErrorsGiveFileLineAndKey) {
  struct Case {
    std::string from;
    std::string to;
    std::string error;
  };
  for (const Case& bad : std::vector<Case>{
           {"max_time: 200h", "max_tme: 200h",
            "steward.yaml:4:68: owners.physics.max_tme: unknown key; did you mean max_time?"},
           {"  chemistry:", "  Physics:  ",
            "steward.yaml:5:3: owners.Physics: duplicate key; the first is on line 4"},
           {"[science], ", "[science], parent: physics, ",
            "owners.science.parent: parents form a cycle: science -> physics -> science"},
           {"c[1-2]", "c[1-3]", "steward.yaml:5:36: owners.chemistry.nodes: unknown node c3"},
           {"c[1-2]", "c1,p2",
            "owners.chemistry.nodes: p2 cannot have two owners: physics and chemistry"},
           {"\"s[1-2]\"", "s[1-2]", "put a hostlist in quotes"},
           {"  short", "\tshort", "not tabs"},
           {"version: 1", "version:\u00A01", "line 1 has a no-break space"},
           {"version: 1", "```yaml\nversion: 1", "leave out Markdown's"},
           {"version: 1", "version: 2", "this release reads version 1"},
           {"version: 1", "", "version is missing"},
           {"200h", "200 horses", "owners.physics.max_time: '200 horses' is not a time"},
           {"200h", "", "owners.physics.max_time: the value is missing"},
           {"100h, runs_on: affiliated", "100h, runs_on: any",
            "must be shorter than each affiliated one"},
           {"[physics]", "['a\"b']", "has a quote or a control character"},
           {"  chemistry:", "  physics-span:", "the partition name physics-span is needed twice"},
           {"  chemistry:", "  'a b':", "a name has up to 48"},
           {"classes:", "---\nclasses:", "one YAML document"},
           {"science]", "sci\xE9nce]",
            "steward.yaml:3:1: invalid trailing UTF-8 octet; save the file as UTF-8"},
           {"classes:", "expect: [{groups: chemistry, time: 1h, owners: [science]}]\nclasses:",
            "steward.yaml:6:10: expect[0]: expected [science], but the job may run on [chemistry, "
            "science, physics]"},
           {"classes:",
            "guarantees: {a: {groups: physics, count: 3}, b: {groups: science, count: "
            "2}}\nclasses:",
            "guarantees.b: cannot be met: 5 nodes guaranteed to a, b, but only 4 can serve"},
           {"classes:", "flavors: {a: {nodes: s1, only_for: weight>1}}\nclasses:",
            "flavors.a.only_for: unknown attribute 'weight'"}}) {
    EXPECT_THAT(problem_with(replaced(kFaculty, bad.from, bad.to)), HasSubstr(bad.error));
  }
  EXPECT_EQ(problem_with(std::string(kFaculty)), "(none)");
  EXPECT_THAT(problem_with(""), HasSubstr("version is missing"));
}

TEST(Policy, AUserCountsForOneGuarantee) {
  const auto site =
      site_of(faculty_nodes(),
              "{version: 1, guarantees: {a: {groups: g, count: 1}, b: {groups: h, count: 1}, "
              "c: {accounts: X, count: 1}, d: {users: u, count: 1}}}");
  const Holders& holders = *site->holders;
  const Identity named{1, "u", "", {"g"}};
  const Identity member{2, "v", "", {"h", "g"}};
  using Indexes = std::vector<GuaranteeIndex>;
  EXPECT_EQ(holders.all_of({&named, "x"}).front(), 3U);
  EXPECT_EQ(holders.all_of({&member, "x"}).front(), 2U);
  EXPECT_EQ(holders.all_of({&member, ""}).front(), 0U);
  EXPECT_EQ(holders.all_of({nullptr, "y"}), Indexes());
  EXPECT_EQ(holders.all_of({nullptr, "y", Names{"x", "root"}}), Indexes{2});
}

TEST(Drift, NamesWhatDiffersAndWhatIsOpen) {
  const auto site = site_of(faculty_nodes(), kFaculty);
  std::vector<Partition> partitions = site->cluster->partitions();
  partitions[1].groups.clear();
  partitions.back() = partition_on(site->nodes(), "old", "p1");
  const auto drifted = bind_site(
      site->policy, std::make_shared<Cluster>(site->cluster->shared_nodes(), partitions), {});
  EXPECT_THAT(partition_drift(*site).errors, testing::IsEmpty());
  EXPECT_THAT(
      partition_drift(*drifted).errors,
      testing::ElementsAre("partition physics has AllowGroups=ALL, but the policy needs physics"));
  EXPECT_THAT(
      partition_drift(*drifted).warnings,
      testing::ElementsAre(HasSubstr("lets anyone run for UNLIMITED on the owned nodes p1")));
  EXPECT_THAT(missing_partitions(*drifted).value_or(""), HasSubstr("lacks partition steward-any"));
}

TEST(AsAudit, TakesAPolicyHoweverItIsWritten) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string_view("version: 1\nowners: {a: {groups: a}}\n"))
    utf16 += {c, '\0'};
  for (const std::string& source :
       Names{utf16,
             "\xEF\xBB\xBFversion: 1\r\nowners:\r\n  a: {groups: a, nodes: n1, max_time: "
             "4:00:00}\r\nclasses:\r\n",
             R"({"version": 1, "Mode": "enforce", "owners": {"a": {"groups": ["a"]}}})",
             bundle("version: 1\ninclude: [a.yaml]\n", {{"a.yaml", "owners: {a: {groups: a}}"}})}) {
    const Result<Policy> policy =
        as_audit(source).and_then([](const std::string& text) { return parse_policy(text, ""); });
    ASSERT_EQ(error_of(policy), "(no error)") << source;
    EXPECT_TRUE(policy->audit) << source;
    EXPECT_EQ(policy->owners.size(), 1) << source;
  }
}

}  // namespace
}  // namespace steward
