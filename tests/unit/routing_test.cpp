#include "lang/job_options.hpp"
#include "lang/spec_nodes.hpp"
#include "pbs/node_file.hpp"
#include "pbs/torque.hpp"
#include "placement/ordering.hpp"
#include "routing/route.hpp"
#include "site/only_for.hpp"
#include "tests/unit/sites.hpp"

namespace steward {
namespace {

struct Row {
  std::string name;
  Names groups;
  int hours = 1;
  std::uint64_t nodes = 1;
  Names partitions = {};
  std::string account = {};
  std::string want;
};

void check(std::string_view yaml, const std::vector<Row>& rows) {
  const auto site = site_of(faculty_nodes(), yaml);
  for (const Row& row : rows) {
    const Identity user{7, "u", "", sorted(row.groups)};
    Job job;
    job.user = &user;
    job.account = row.account;
    job.time_limit = std::chrono::hours(row.hours);
    job.partitions = row.partitions;
    job.resources.min_nodes = job.resources.max_nodes = row.nodes;
    const Verdict verdict = route(Fit(*site, job));
    if (const auto* routed = std::get_if<Routed>(&verdict)) {
      EXPECT_EQ(partition_list(*routed), row.want) << row.name;
    } else {
      EXPECT_THAT("refused: " + std::get<Refused>(verdict).reason, testing::StartsWith(row.want))
          << row.name;
    }
  }
}

TEST(Routing, FollowsOwnersAndClasses) {
  check(kFaculty,
        {
            {.name = "short_runs_anywhere",
             .groups = {"chemistry"},
             .hours = 4,
             .want = "chemistry,science,steward-any"},
            {.name = "parent_group_changes_nothing",
             .groups = {"chemistry", "science"},
             .hours = 5,
             .want = "chemistry,science"},
            {.name = "two_nodes_may_span",
             .groups = {"physics"},
             .hours = 5,
             .nodes = 2,
             .want = "physics,science,physics-span"},
            {.name = "three_must_span",
             .groups = {"physics"},
             .hours = 5,
             .nodes = 3,
             .want = "physics-span"},
            {.name = "own_limit", .groups = {"physics"}, .hours = 200, .want = "physics"},
            {.name = "two_owners",
             .groups = {"chemistry", "physics"},
             .hours = 5,
             .want = "physics,chemistry,science"},
            {.name = "guest", .groups = {"art"}, .want = "steward-any"},
            {.name = "guest_gets_no_long_job",
             .groups = {},
             .hours = 5,
             .want = "refused: u belongs to no owner, and guests may run 4:00:00, not 5:00:00"},
            {.name = "limit_is_not_inherited",
             .groups = {"science"},
             .hours = 101,
             .want = "refused: members of science may run 100:00:00 at most"},
            {.name = "class_by_name",
             .groups = {"science"},
             .partitions = {"LONG"},
             .want = "science"},
            {.name = "guest_names_affiliated_class",
             .groups = {},
             .partitions = {"long"},
             .want = "refused: u belongs to no owner, and may run only as a guest"},
            {.name = "strangers_partition",
             .groups = {"science"},
             .partitions = {"physics"},
             .want = "refused: p[1-2] belong to physics"},
        });
}

TEST(Routing, GivesEachKindOfMemberItsOwnDoor) {
  check(R"(version: 1
owners:
  science: {groups: science, nodes: "s[1-2]", max_time: 300h}
  physics: {groups: physics, accounts: pa, nodes: "p[1-2]", parent: science}
  public: {groups: ALL, nodes: "c[1-2]", max_time: 10h}
classes: {long: {max_time: 100h, runs_on: affiliated}})",
        {
            {.name = "limit_is_not_handed_down",
             .groups = {"physics"},
             .hours = 101,
             .want = "refused: members of physics and public may run 100:00:00"},
            {.name = "affiliate",
             .groups = {"physics"},
             .hours = 11,
             .want = "physics,science-affiliates"},
            {.name = "by_account",
             .groups = {},
             .hours = 11,
             .account = "pa",
             .want = "physics-accounts,science-affiliates-accounts"},
            {.name = "owner_by_name",
             .groups = {"physics"},
             .partitions = {"science"},
             .want = "science-affiliates"},
            {.name = "everyone", .groups = {}, .want = "public"},
        });
}

TEST(Routing, PrefersOwnNodesThenParents) {
  const auto site = site_of(faculty_nodes(), kFaculty);
  const Identity user{7, "u", "", {"physics", "science"}};
  const NodeOrder order = job_order(*site, {.memberships = site->memberships({.user = &user})});
  Names ranks;
  for (const NodeSet& rank : order.ranks(site->nodes().all()))
    ranks.push_back(site->nodes().hostlist(rank));
  EXPECT_EQ(ranks, Names({"p[1-2]", "s[1-2]", "c[1-2]"}));
}

TEST(NodeNeed, IsWhatTheFullestNodeMustHold) {
  const auto need = [](const ResourceRequest& resources, const MemoryDefaults& defaults = {}) {
    Partition partition;
    partition.memory = defaults;
    const ClusterSettings settings;
    const Demand demand(resources, 0, partition, settings);
    return describe_need(demand, need_per_node(demand));
  };
  EXPECT_EQ(need({.max_nodes = 2, .tasks = 5, .cpus_per_task = 2, .memory_per_cpu = 100}),
            "memory=600M cpus=6 gpus=0");
  EXPECT_EQ(need({.tasks = 64, .memory_per_cpu = 100}), "memory=100M cpus=1 gpus=0");
  EXPECT_EQ(need({.tasks_per_node = 2, .per_task = {{kGpu, 2}}, .memory_per_gpu = 10}),
            "memory=40M cpus=2 gpus=4");
  EXPECT_EQ(need({.max_nodes = 2, .per_job = {{kGpu, 3}}},
                 {.per_cpu = 1, .per_gpu = 50, .cpus_per_gpu = 4}),
            "memory=100M cpus=8 gpus=2");
  EXPECT_EQ(need({.cpus_per_task = 3}, {.per_cpu = 7}), "memory=21M cpus=3 gpus=0");
  EXPECT_EQ(need({.all_memory = true}, {.per_node = 7}), "memory=all cpus=1 gpus=0");
}

std::shared_ptr<const Site> mixed_site() {
  return site_of(weighted_nodes(),
                 "{version: 1, flavors: {fast: {match: weight>=70}, slow: {match: weight<=30}}}");
}

TEST(NodeSpec, GivesPartsDistinctNodes) {
  const auto site = mixed_site();
  const auto parts_of = [&](const std::string& spec) {
    const auto parts = SpecNodes::of(site->catalog, spec).and_then([&](const SpecNodes& p) {
      return p.assign(site->nodes(), site->nodes().all());
    });
    Names lists;
    for (const NodeSet& part : parts.value_or(std::vector<NodeSet>()))
      lists.push_back(site->nodes().hostlist(part));
    return parts ? join(lists, " ") : parts.error().message;
  };
  EXPECT_EQ(parts_of("1:fast+1:slow"), "n2 n8");
  EXPECT_EQ(parts_of("6+2:fast"), "n[3-8] n[1-2]");
  EXPECT_EQ(parts_of("fast+n2"), "n1 n2");
  EXPECT_EQ(parts_of(" ib : 2 : PPN=20 + gpus=2"), "n[5,7] n8");
  EXPECT_EQ(parts_of("3:fast"), "node spec part '3:fast' needs 3 nodes, but 2 fit (n[1-2])");
  EXPECT_EQ(parts_of("1:ppn:16"), "node spec part '1:ppn:16': write ppn=N");
  EXPECT_THAT(parts_of("1:fast+"), HasSubstr("expected a count, a host or a property"));
}

TEST(NodeSpec, RefusesMixedPpnWithTheHetJob) {
  EXPECT_THAT(error_of(shaped_by(mixed_site()->catalog, "10:ppn=8:fast+1:ppn=1", {})),
              testing::EndsWith("81 tasks, submit a heterogeneous job: sbatch -N10 "
                                "--ntasks-per-node=8 -C 'fast' : -N1 --ntasks-per-node=1"));
}

TEST(NodeSpec, IsRecoveredFromWhatSbatchSendsOrRefused) {
  const auto site = mixed_site();
  const auto recovered = [&](const Flattened& job) {
    const auto spec = recover_spec(site->catalog, job);
    return spec ? spec->value_or("(as Slurm reads it)") : spec.error().message;
  };
  EXPECT_EQ(recovered({"#!/bin/sh\r\n#PBS -l mem=1gb,nodes=1:fast+2:slow\r\n", "fast,slow", 3, {}}),
            "1:fast+2:slow");
  EXPECT_EQ(recovered({"", "fast,slow", 2, {}}), "1:fast+1:slow");
  EXPECT_EQ(recovered({"", "cpus>=[1 ]", 1, {}}), "1:cpus>=1");
  EXPECT_EQ(recovered({"#PBS -l nodes=2:ppn=4\n", "", 2, 8}), "(as Slurm reads it)");
  EXPECT_EQ(recovered({"", "n[1-2]", 2, {}}), "(as Slurm reads it)");
  EXPECT_THAT(recovered({"", "fast,ib", 2, {}}),
              HasSubstr("do not tell which belongs to which node"));
  EXPECT_THAT(recovered({"#PBS -l nodes=1:fast\n", "fast", 3, {}}), HasSubstr("clashes with -N"));
}

TEST(NodeSpec, NodeFileIsInSpecOrder) {
  const ByName<std::string> variables{{"STEWARD_PARTS", "2"},
                                      {"STEWARD_PPN", "2"},
                                      {"STEWARD_PART_0_NODES", "z"},
                                      {"STEWARD_PART_1_NODES", "a[1-2]"}};
  EXPECT_EQ(node_file([&](const std::string& name) { return variables.at(name); }).value(),
            "z\nz\na1\na1\na2\na2\n");
}

TEST(Options, BecomeTermsAfterTheUsersOwn) {
  EXPECT_EQ(terms_of({"1:a + 2", "big", "05", "7"}).value(),
            "MinWeight=5&MaxWeight=7&big&nodespec=1:a+2");
  EXPECT_EQ(with_terms("a|b", "MinWeight=5").value(), "a|b&MinWeight=5");
  EXPECT_THAT(error_of(terms_of({.flavor = "a|b"})), HasSubstr("takes one name"));
  EXPECT_THAT(error_of(terms_of({.min_weight = "9", .max_weight = "8"})), HasSubstr("is above"));
  EXPECT_THAT(error_of(with_terms("[a*1&b*1]", "x")), HasSubstr("counted constraint"));
}

}  // namespace
}  // namespace steward
