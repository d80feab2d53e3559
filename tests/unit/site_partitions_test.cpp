// A policy on a site that has partitions, preemption and accounts of its own.

#include "admission/admit.hpp"
#include "limits/gates.hpp"
#include "review/review.hpp"
#include "review/side_effects.hpp"
#include "routing/route.hpp"
#include "site/conf_lines.hpp"
#include "tests/unit/sites.hpp"

namespace steward {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class OneUser : public Records {
 public:
  [[nodiscard]] bool has_accounts() const override { return true; }
  [[nodiscard]] std::optional<Association> association(
      const Job& /*job*/, const std::string& partition) const override {
    return Association{
        "sub", {"root", "lab"}, partition == own_partition, {"normal", "fast"}, "normal", {}};
  }
  [[nodiscard]] std::optional<Qos> qos(const std::string& name) const override {
    for (const Qos& qos : all) {
      if (qos.name == name) return qos;
    }
    return std::nullopt;
  }
  [[nodiscard]] std::vector<Qos> all_qos() const override { return all; }

  std::string own_partition = "none";
  std::vector<Qos> all{{"normal"}, {"fast"}};
};

/// The pool is on s[1-2], and physics owns p[1-2].
class Condo : public testing::Test {
 protected:
  Condo() {
    own.reserve(4);
    add("general", "s[1-2]", 1).is_default = true;
    settings.preemption = ClusterSettings::Preemption::kByPartition;
    settings.enforces_associations = settings.enforces_qos = settings.enforces_limits = true;
  }

  Partition& add(const std::string& name, const std::string& hosts, unsigned tier) {
    own.push_back(partition_on(*nodes, name, hosts));
    own.back().tier = tier;
    return own.back();
  }

  /// Once slurm.conf includes the generated partitions.
  std::shared_ptr<const Site> bind(const std::string& more = "") {
    const auto policy = std::make_shared<const Policy>(
        parse_policy("version: 1\nowners: {physics: " + physics +
                         "}\nclasses:\n  short: {max_time: 4h, runs_on: any}\n  long: {max_time: "
                         "100h, runs_on: affiliated}\n" +
                         more,
                     "f")
            .value());
    const auto with = [&](const std::vector<Partition>& partitions) {
      return bind_site(policy, std::make_shared<Cluster>(nodes, partitions, false, settings), {});
    };
    const auto before = with(own);
    std::vector<Partition> all = own;
    for (const ManagedPartition& managed : before->managed) {
      if (!managed.is_adopted) all.push_back(managed.wanted);
    }
    return with(all);
  }

  std::string tiers(const std::string& more = "") {
    Names words;
    const auto site = bind(more);
    for (const ManagedPartition& managed : site->managed)
      words.push_back(text("{}={}", managed.wanted.name, managed.wanted.tier));
    return join(words, " ");
  }

  std::string routed(Job job, const std::string& more = "") {
    job.user = &member;
    job.uid = member.uid;
    const auto site = bind(more);
    const Admission admission = admit(*site, {.job = job, .records = &records});
    if (admission.refusal) return "refused: " + admission.refusal->id;
    return partition_list(admission.route) +
           (admission.route.time_limit ? " " + format_time(*admission.route.time_limit) : "");
  }

  std::shared_ptr<const NodeTable> nodes = faculty_nodes();
  std::vector<Partition> own;
  ClusterSettings settings;
  std::string physics = "{groups: physics, nodes: 'p[1-2]'}";
  Identity member{7, "u", "", {"physics"}};
  OneUser records;
};

TEST_F(Condo, TiersStandAboveThePool) {
  EXPECT_EQ(tiers(), "physics=3 steward-any=1");
  own[0].tier = 5;
  EXPECT_EQ(tiers(), "physics=7 steward-any=1");
  EXPECT_EQ(routed({.time_limit = Minutes(5)}), "physics,general,steward-any");
}

TEST_F(Condo, NobodyGainsOrLosesThePowerToPreempt) {
  own[0].tier = 5;
  Partition& low = add("low", "p[1-2],s[1-2]", 2);
  low.preempt_mode = PreemptMode::kRequeue;
  EXPECT_EQ(tiers(), "physics=7 steward-any=1");
  EXPECT_EQ(tiers("  spare: {max_time: UNLIMITED, runs_on: any, preempt: requeue, partition: low}"),
            "physics=7 low=2 steward-any=3");
  low.tier = 5;  // The pool's jobs cannot preempt it, so neither may an owner's.
  EXPECT_EQ(tiers(), "physics=5 steward-any=1");
}

TEST_F(Condo, GuestsComeAfterAnAdoptedPartitionOfTheDefaultTier) {
  add("lab", "p[1-2]", 1).groups = {"physics"};
  physics = "{partition: lab}";
  EXPECT_EQ(tiers(), "lab=1 steward-any=0");
  EXPECT_THAT(partition_drift(*bind()).errors, IsEmpty());
  EXPECT_THAT(partition_drift(*bind("  s: {max_time: 1d, runs_on: any, preempt: cancel}")).warnings,
              Contains(HasSubstr("guests may start before its owner")));
}

TEST_F(Condo, SettingsAreInheritedWhereAllAgree) {
  add("a", "p1", 1).settings[0] = {"OverSubscribe", "EXCLUSIVE"};
  Partition& other = add("b", "p2", 1);
  const auto inherited = [&](const std::string& more) {
    const auto site = bind(more);
    return ConfLines(*site).inheritance_of(*site->shared);
  };
  EXPECT_THAT(inherited("").disputes,
              ElementsAre(HasSubstr("a has OverSubscribe=EXCLUSIVE, and b has none")));
  EXPECT_THAT(inherited("ignore_partitions: b").settings,
              ElementsAre(Setting{"OverSubscribe", "EXCLUSIVE"}));
  other.settings = own[1].settings;
  EXPECT_THAT(inherited("partition_options: {'*': {OverSubscribe: ''}}").settings, IsEmpty());
  EXPECT_THAT(inherited("partition_options: {steward-any: {defmempernode: 2G}, '*': {DefMemPerCPU: "
                        "5, OverSubscribe: }}")
                  .settings,
              ElementsAre(Setting{"DefMemPerNode", "2048"}));
}

TEST_F(Condo, EachGateClosesThePool) {
  struct Row {
    std::string gate;
    std::function<void(Partition&)> set;
  };
  records.all.push_back({"small", {.too_much = {{kCpu, 1 + 1}}}});
  settings.has_account_tree = true;
  const Partition plain = own[0];
  for (const Row& row :
       std::vector<Row>{{"state", [](Partition& p) { p.takes_jobs = false; }},
                        {"root_only", [](Partition& p) { p.is_root_only = true; }},
                        {"reservation", [](Partition& p) { p.needs_reservation = true; }},
                        {"submit_host", [](Partition& p) { p.submit_hosts = {"other"}; }},
                        {"groups", [](Partition& p) { p.groups = {"art"}; }},
                        {"accounts", [](Partition& p) { p.accounts = {"art"}; }},
                        {"accounts", [](Partition& p) { p.denied_accounts = {"lab"}; }},
                        {"qos", [](Partition& p) { p.allowed_qos = {"fast"}; }},
                        {"qos", [](Partition& p) { p.denied_qos = {"normal"}; }},
                        {"max_time", [](Partition& p) { p.max_time = Minutes(299); }},
                        {"max_nodes", [](Partition& p) { p.max_nodes = 1; }},
                        {"min_nodes", [](Partition& p) { p.min_nodes = 3; }},
                        {"max_memory", [](Partition& p) { p.max_memory_per_node = 99; }},
                        {"limits", [](Partition& p) { p.qos = "small"; }}}) {
    Job job{.user = &member,
            .uid = 7,
            .time_limit = Minutes(300),
            .resources = {.min_nodes = 2, .memory_per_node = 100}};
    job.submit_host = "login";
    own[0] = plain;
    EXPECT_EQ(routed(job), "physics,general");
    row.set(own[0]);
    EXPECT_EQ(routed(job), "physics") << row.gate;
    EXPECT_EQ(closed_gate(*bind(), job, records, own[0]).value_or(Closed()).gate, row.gate);
  }
}

/// The pool has a small node and then a large one with GPUs, and takes jobs of 5 hours.
class UnevenPool : public Condo {
 protected:
  UnevenPool() {
    nodes = table_of({{"p[1-2]", 1, 16000, 8}, {"s1", 1, 4000, 4}, {"s2", 1, 16000, 8, 2}});
    own[0].nodes = nodes->resolve("s[1-2]").value();
    records.all.push_back({"limited"});
    own[0].qos = "limited";
  }
  JobLimits& limits() { return records.all.back().limits; }
  std::string asking(const ResourceRequest& resources, const std::string& nodelist = "") {
    Job job{.time_limit = Minutes(300), .resources = resources};
    job.nodelist = nodelist;
    return routed(job);
  }
};

TEST_F(UnevenPool, WholeNodesAreChargedWhereTheJobFits) {
  limits() = {.too_much = {{kCpu, 4 + 1}}};
  EXPECT_EQ(asking({.exclusive = true}), "physics,general");
  EXPECT_EQ(asking({.memory_per_node = 5000}), "physics,general");
  EXPECT_EQ(asking({.memory_per_node = 5000, .exclusive = true}), "physics");
  EXPECT_EQ(asking({.exclusive = true}, "s1"), "general");
  EXPECT_EQ(asking({.exclusive = true}, "s2"), "refused: size");
  limits() = {.too_much = {{kCpu, 11 + 1}}};
  EXPECT_EQ(asking({.min_nodes = 2, .exclusive = true}), "physics");
  limits() = {.too_much = {{kCpu, 12 + 1}}};
  EXPECT_EQ(asking({.min_nodes = 2, .exclusive = true}), "general");  // Physics has 16.
  limits() = {.too_much = {{kMem, 3999 + 1}}};
  EXPECT_EQ(asking({.memory_per_cpu = 1000}), "physics,general");
  EXPECT_EQ(asking({.memory_per_cpu = 1000, .exclusive = true}), "physics");
  limits() = {.too_much = {{kGpu, 1 + 1}}};
  EXPECT_EQ(asking({.per_job = {{kGpu, 1}}}), "general");
  own[0].cpu_unit = CpuUnit::kNode;
  EXPECT_EQ(asking({.per_job = {{kGpu, 1}}}), "refused: size");
}

TEST_F(UnevenPool, WholeNodesCountTowardsAMinimumUnlessTheQosDenies) {
  limits() = {.least = {{kCpu, 4}}};
  EXPECT_EQ(asking({}), "physics");
  EXPECT_EQ(asking({.exclusive = true}), "physics,general");
  records.all.back().denies = true;
  EXPECT_EQ(asking({.exclusive = true}), "physics");
}

TEST_F(UnevenPool, AJobMustStillFitOnceMinNodesHasRaisedIt) {
  member.groups.clear();
  own[0].min_nodes = 2;
  EXPECT_EQ(asking({.memory_per_node = 4000}), "general");
  EXPECT_EQ(asking({.memory_per_node = 5000}), "refused: size");
  settings.sizes_job_first = true;
  EXPECT_EQ(asking({}), "general");
  settings.partition_limits = ClusterSettings::Enforce::kAny;
  EXPECT_EQ(asking({}), "refused: min_nodes");
  settings.sizes_job_first = false;
  limits() = {.too_much = {{kNode, 1 + 1}}};
  EXPECT_EQ(asking({}), "refused: limits");
}

TEST_F(UnevenPool, SlurmsAnswerIsForTheRaisedJob) {
  own[0].min_nodes = 2;
  const auto answer = [&](const ResourceRequest& resources) {
    const auto site = bind();
    const Job job{.user = &member, .uid = member.uid, .resources = resources};
    const auto refused = slurm_would_refuse(*site, job, site->pools, records);
    return refused ? refused->reason : "";
  };
  EXPECT_EQ(answer({}), "");
  EXPECT_THAT(answer({.memory_per_node = 5000}), HasSubstr("the job needs 2 nodes"));
  EXPECT_THAT(answer({.per_job = {{kGpu, 1}}}), HasSubstr("2 nodes, which cannot share gpu:1"));
}

TEST_F(UnevenPool, SlurmRefusesWhatMaxNodesOrANodeListLeavesNoNodesFor) {
  own[0].max_nodes = 1;
  const auto answer = [&](const ResourceRequest& resources, const std::string& nodelist = "") {
    const auto site = bind();
    Job job{.user = &member, .uid = member.uid, .resources = resources};
    if (!nodelist.empty()) job.required = nodes->resolve(nodelist).value();
    const auto refused = slurm_would_refuse(*site, job, site->pools, records);
    return refused ? refused->reason : "";
  };
  EXPECT_THAT(answer({}, "p1"), HasSubstr("p1 is not among the nodes"));
  EXPECT_THAT(answer({.tasks = 9}), HasSubstr("allows 1 node, and the job needs 2"));
  EXPECT_EQ(answer({.min_nodes = 2, .max_nodes = 2}), "");  // It waits for a higher limit.
  own[0].starts_jobs = false;
  EXPECT_THAT(answer({}, "p1"), HasSubstr("p1 is not among the nodes"));
  settings.tests_nodes_when_down = false;
  EXPECT_EQ(answer({}, "p1"), "");
}

TEST_F(UnevenPool, TasksCountAsNodesWhereSlurmMakesThemTheEndOfTheRange) {
  own[0].max_nodes = 1;
  EXPECT_EQ(asking({.tasks = 2}), "physics,general");
  EXPECT_EQ(asking({.tasks = 2, .spreads = true}), "physics");
  settings.tasks_bound_nodes = true;
  EXPECT_EQ(asking({.tasks = 2}), "physics");
  EXPECT_EQ(asking({.tasks_per_node = 2}), "physics");
  EXPECT_EQ(asking({.min_nodes = 1, .max_nodes = 1, .tasks = 2}), "physics,general");
  own[0].max_nodes = 0;
  own[0].min_nodes = 2;
  member.groups.clear();
  EXPECT_EQ(asking({.tasks = 2}), "general");
  EXPECT_EQ(asking({.tasks = 1}), "refused: min_nodes");
}

TEST_F(UnevenPool, AQosMayKeepAPartitionWithMinNodesInTheList) {
  own[0].min_nodes = 2;
  EXPECT_EQ(asking({}), "physics");
  records.all[0].lifts_min_nodes = true;
  EXPECT_EQ(asking({}), "physics,general");
}

TEST_F(UnevenPool, CpusThatAreAddedForMemoryMeetMaxCpusPerNodeByRelease) {
  own[0].max_cpus_per_node = 2;
  own[0].max_memory_per_cpu = 1000;
  EXPECT_EQ(asking({.memory_per_node = 4000}), "physics,general");
  EXPECT_EQ(asking({.cpus_per_task = 3}), "physics");
  settings.limits_added_cpus = true;
  EXPECT_EQ(asking({.memory_per_node = 2000}), "physics,general");
  EXPECT_EQ(asking({.memory_per_node = 4000}), "physics");
  EXPECT_EQ(asking({.all_memory = true}), "physics");
}

TEST_F(UnevenPool, MaxMemPerNodeIsHeldAgainstSlurmsEstimate) {
  own[0].max_memory_per_node = 6000;
  EXPECT_EQ(asking({.all_memory = true}), "physics,general");
  const ResourceRequest whole{.memory_per_cpu = 1000, .exclusive = true};
  EXPECT_EQ(asking(whole), "physics,general");
  settings.estimates_by_largest_node = true;
  EXPECT_EQ(asking(whole), "physics");
}

TEST_F(Condo, SubAccountsAndPartitionAssociationsFollowSlurm) {
  physics = "{accounts: lab, nodes: 'p[1-2]'}";
  const Job job{.time_limit = Minutes(300)};
  EXPECT_EQ(routed(job), "general");
  settings.has_account_tree = true;
  EXPECT_EQ(routed(job), "physics,general");
  records.own_partition = "general";
  EXPECT_EQ(routed(job), "physics");
}

TEST_F(Condo, ADefaultTimeIsNeverAReasonToRefuse) {
  EXPECT_EQ(routed({}), "physics,general,steward-any 4:00:00");
  EXPECT_EQ(routed({}, "default_time: 10"), "physics,general,steward-any 0:10:00");
  own[0].max_time = Minutes(600);
  own[0].default_time = Minutes(30);
  member.groups.clear();
  EXPECT_EQ(routed({}, "default_time: 2d"), "general,steward-any 4:00:00");
  records.all[0].limits.max_time = Minutes(20);
  EXPECT_EQ(routed({}), "general,steward-any 0:20:00");
}

TEST_F(Condo, SideEffectsSayWhatChanges) {
  own[0].nodes = nodes->all();
  Names texts;
  for (const SideEffect& effect : side_effects(*bind(), records, {"steward", "lua"})) {
    EXPECT_FALSE(effect.affects_named_jobs) << effect.text;
    texts.push_back(effect.text);
  }
  EXPECT_THAT(texts,
              Contains(HasSubstr(
                  "no longer goes to general, which has owners' nodes; users who belong to no "
                  "owner may run such a job for 4:00:00 at most, where it allowed UNLIMITED")));
  EXPECT_THAT(texts,
              Contains("c[1-2],s[1-2] can be reached only by naming a partition, such as general"));
  EXPECT_THAT(texts, Contains(HasSubstr("job_submit/lua runs after Steward")));
}

TEST_F(Condo, NewWeightsNeedNoNewBinding) {
  const auto site = bind();
  const auto heavier = with_weights(*site, {1, 1, 1, 9, 1, 1});
  EXPECT_EQ(heavier->nodes().hostlist(heavier->catalog.resolve("weight>1").value().nodes), "p2");
  EXPECT_EQ(heavier->catalog.resolve("owner=physics").value().nodes, site->owned);
  EXPECT_EQ(heavier->managed_named("physics")->actual, heavier->cluster->find_partition("physics"));
  EXPECT_TRUE(site->catalog.resolve("weight>1").value().nodes.empty());
  EXPECT_TRUE(is_indifferent_to_weights(*site->policy));
  EXPECT_FALSE(is_indifferent_to_weights(*bind("flavors: {f: {match: MinWeight=1}}")->policy));
}

TEST(PartitionOptions, AreWrittenAsSlurmReadsThem) {
  for (const auto& [key, typed, written] : std::vector<std::array<std::string, 3>>{
           {"OverTimeLimit", "1h", "60"},
           {"GraceTime", "2m", "120"},
           {"GraceTime", "45", "45"},
           {"Hidden", "True", "YES"},
           {"LLN", "0", "NO"},
           {"MaxNodes", "infinite", "UNLIMITED"},
           {"MaxMemPerNode", "unlimited", "0"},
           {"TRESBillingWeights", "'CPU = 1, Mem=0.25G'", "CPU=1,Mem=0.25G"}}) {
    const auto policy =
        parse_policy(text("version: 1\npartition_options:\n  a:\n    {}: {}", key, typed), "f");
    EXPECT_THAT(policy.value().partition_options.at(0).settings,
                ElementsAre(Setting{key, written}));
  }
}

TEST(NewKeys, AreRefusedWithTheirCause) {
  for (const auto& [yaml, why] : std::vector<std::pair<std::string, std::string>>{
           {"classes: {s: {max_time: 1d, runs_on: any, preempt: requeue, grace: 30}}",
            "could be seconds or minutes"},
           {"classes: {s: {max_time: 1d, runs_on: any, grace: 30s}}", "for a class with preempt"},
           {"classes: {s: {max_time: 1d, runs_on: affiliated, preempt: cancel}}",
            "runs on any node"},
           {"partition_options: {a: {QOSS: x}}", "did you mean QOS?"},
           {"partition_options: {a: {MaxTime: 5}}", "the owners and classes decide"},
           {"partition_options: {a: {MaxNodes: many}}", "expected a whole number"},
           {"partition_options: {a: {PriorityJobFactor: 70000}}", "from 0 to 65533"},
           {"partition_options: {a: {OverSubscribe: 'NO:2'}}", "such as FORCE:2"},
           {"partition_options: {a: {TRESBillingWeights: CPU}}", "such as CPU=1"},
           {"partition_options: {a: {OverTimeLimit: 100d}}", "at most 65533 minutes"},
           {"partition_options: {a: {QOS: \"x\\nNodeName=y\"}}", "control character"},
           {"owners: {a: {max_time: 5}}", "this one has none"}}) {
    EXPECT_THAT(error_of(parse_policy("version: 1\n" + yaml, "f")), HasSubstr(why));
  }
  for (const char* grace : {"90s", "1m 30s", "1:30", "0:01:30", "1.5 MIN"})
    EXPECT_EQ(parse_seconds(grace).value().count(), 90) << grace;
}

}  // namespace
}  // namespace steward
