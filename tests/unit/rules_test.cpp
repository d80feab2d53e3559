// Rules, through `admit`. Most rows are written as the policy's own `expect` entries.

#include "admission/admit.hpp"
#include "admission/tally.hpp"
#include "review/expect.hpp"
#include "rules/job_changes.hpp"
#include "tests/unit/sites.hpp"

namespace steward {
namespace {

using RuleRow = std::pair<std::string, std::string>;
using testing::ElementsAre;
using testing::IsEmpty;

/// `main` is the default and has 8 CPUs to a node, `short` allows an hour, and `gpu` has 4 GPUs.
std::shared_ptr<const Site> site_with(const std::string& yaml) {
  const auto table = std::make_shared<NodeTable>();
  for (NodeIndex i = 0; i < 8; ++i) table->add(i, text("n{}", i + 1), {{1, 16000, 8, 1}, "ib,eth"});
  for (NodeIndex i = 8; i < 10; ++i)
    table->add(i, text("g{}", i - 7), {{1, 64000, 32, 1, 0, 4}, "", "gpu:4"});
  std::vector<Partition> partitions{partition_on(*table, "main", "n[1-8]"),
                                    partition_on(*table, "short", "n[1-2]"),
                                    partition_on(*table, "gpu", "g[1-2]")};
  partitions[0].is_default = true;
  partitions[0].default_time = Minutes(600);
  partitions[0].memory.per_cpu = 1000;
  partitions[1].max_time = Minutes(60);
  auto policy = parse_policy("version: 1\n" + yaml, "f");
  EXPECT_EQ(error_of(policy), "(no error)");
  return bind_site(std::make_shared<const Policy>(std::move(policy).value()),
                   std::make_shared<Cluster>(table, partitions), {});
}

Names failures_of(const std::string& yaml) { return failed_expectations(*site_with(yaml), {}); }

TEST(Rules, AFieldReadsAsWhatTheJobWouldGet) {
  EXPECT_THAT(failures_of(R"yaml(
expect:
  - {gets: {partition: main, time: 10h, nodes: 1, cpus: 1, memory: 1000, gpus: 0, requeue: true}}
  - {partition: short, gets: {time: 1h, memory: 16000}}
  - {tasks: 20, gets: {nodes: 3, tasks_per_node: 7, cpus: 20, memory: 7000}}
  - {tasks: 4, cpus_per_task: 5, gets: {nodes: 4, cpus_per_node: 5}}
  - {nodes: 2, tasks_per_node: 3, memory: 6G, gets: {tasks: 6, mem_per_cpu: 2G}}
  - {exclusive: true, nodes: 2, gets: {cpus: 16, memory: 8000}}
  - {memory: 0, gets: {memory: 16000}}
  - {partition: gpu, gpus: 6, gets: {nodes: 2, gpus_per_node: 3}}
  - {partition: gpu, nodes: 2, gpus_per_node: 2, gets: {gpus: 4}}
  - {nodelist: "n[1-3]", gets: {nodes: 3}}
)yaml"),
              IsEmpty());
}

TEST(Rules, NarrowAJobThatCouldComply) {
  EXPECT_THAT(failures_of(R"yaml(
rules:
  - {name: gpus, when: gpus > 4, refuse: "{gpus} GPUs"}
  - {name: memory, when: name == "memory" and memory > 8G, refuse: "{memory}"}
  - {name: nodes, when: name == "nodes" and nodes > 3, refuse: "{nodes} nodes"}
expect:
  - {name: nodes, nodes: 2, max_nodes: 6, gets: {max_nodes: 3}}
  - {name: nodes, tasks: 25, refused_by: nodes, says: 4 nodes}
  - {name: memory, nodes: 2, tasks: 8, mem_per_cpu: 2G, gets: {tasks_per_node: 4}}
  - {name: memory, nodes: 2, tasks: 10, mem_per_cpu: 2G, refused_by: memory}
  - {partition: gpu, tasks: 33, gpus_per_node: 4, refused_by: gpus, says: 8 GPUs}
)yaml"),
              IsEmpty());
  const auto site = site_with(R"yaml(
rules:
  - {name: cap, when: name == "cap" and nodes > 2, set: {nodes: 2}}
  - {name: small, when: name == "chosen", choose: {partition: {short: nodes == 1}}}
  - {name: nodes, when: name == "nodes" and nodes > 3, refuse: no}
  - {name: audit, mode: audit, when: name == "audit" and nodes > 3, refuse: no}
  - {name: only-warns, when: name == "warn" and nodes > 1, warn: wide}
)yaml");
  for (const auto& [name, limit] :
       {std::pair("cap", 2U), {"chosen", 1}, {"nodes", 3}, {"audit", 0}, {"warn", 0}}) {
    const Admission admission =
        admit(*site, {.job = {.name = name, .time_limit = Minutes(5), .resources = {.tasks = 6}}});
    EXPECT_EQ(admission.job.resources.max_nodes, limit) << name;
    EXPECT_EQ(admission.job.resources.prefers_fewest, limit != 0) << name;
  }
}

TEST(Rules, KeepAWholeNodeJobOffNodesThatAreTooLarge) {
  const auto site = site_of(table_of({{"a[1-2]", 1, 4000, 4}, {"b[1-2]", 1, 4000, 16}}),
                            "version: 1\nrules: [{name: cpus, when: cpus > 8, refuse: no}]");
  const auto asking = [&](std::uint64_t nodes) {
    return admit(*site, {.job = {.resources = {.min_nodes = nodes, .exclusive = true}}});
  };
  EXPECT_EQ(asking(2).job.exclude, "b[1-2]");
  EXPECT_TRUE(asking(3).refusal);
}

TEST(Rules, ReadGresAndEarlierValuesAndRemoveItems) {
  EXPECT_THAT(failures_of(R"yaml(
values: {switches: 7}
rules:
  - {name: strip, when: name == "strip", remove: {partition: "sh*", licenses: a, constraint: eth, exclude: n1}}
  - {name: round, when: name == "round", set: {tasks: "{ceil(cpus / 4) * 4}", comment: "{floor(switches / 2)}"}}
  - {name: per-gpu, when: gpus > 0, default: {cpus_per_gpu: 4, mem_per_gpu: 2G, gres_flags: disable-binding}}
  - {name: least, when: name == "least", default: {time_min: "{time / 2}", prefer: ib}}
  - {name: gres, when: 'gres["gpu"] > 4', refuse: "{gres}"}
  - {name: longer, when: time > was(time), refuse: "it had {was(time)}"}
  - {name: spank, when: 'spank["box.image-name"] ~ "old*" and primary_group != "staff"', refuse: old}
expect:
  - {name: strip, partition: [main, short], licenses: "a:2,b", constraint: "ib&eth", exclude: "n[1-2]", time: 5m,
     gets: {partition: main, licenses: b, constraint: ib, exclude: n2}}
  - {name: strip, partition: short, refused_by: strip}
  - {name: round, tasks: 5, gets: {tasks: 8, comment: 3}}
  - {partition: gpu, gpus_per_job: 2, gets: {cpus: 8, memory: 4G, gres_flags: disable-binding}}
  - {name: least, time: 2h, gets: {time_min: 1h, prefer: ib}}
  - {partition: gpu, nodes: 2, gres: "gpu:3", refused_by: gres, says: "gpu:6"}
  - {time: 2h, update: {time: 1h}, refused: false}
  - {time: 2h, update: {time: 3h}, refused_by: longer, says: "it had 2:00:00"}
  - {spank: box.image-name=old1, refused_by: spank}
  - {spank: box.image-name=old1, primary_group: staff, refused: false}
)yaml"),
              IsEmpty());
}

TEST(Rules, ActInOrderAndKeepTheRequestConsistent) {
  EXPECT_THAT(failures_of(R"yaml(
exempt: uid == 0
values: {cores: {"ma*": 8}}
rules:
  - {name: late, when: time > 8h, refuse: the check sees the final job}
  - {name: cut, when: time > 8h, set: {time: 8h}, warn: "now {time}"}
  - {name: first, default: {comment: first, mem_per_cpu: 500M}}
  - {name: second, default: {comment: second}, warn: filled}
  - {name: scale, when: gpus > 0, default: {partition: gpu}, set: {memory: "{gpus * 8}G"}}
  - {name: missing, when: name == "missing", set: {tasks: "{cores[name]}", nodes: "{gpus}"}}
  - {name: huge, when: name == "huge", set: {cpus_per_task: "{99999 * cpus}"}}
  - {name: one, when: name == "one", set: {nodes: 1}}
  - {name: two, when: name == "two", default: {nodes: 2}}
  - {name: lists, when: name == "lists", add: {constraint: ib, licenses: [a, "b:2"], partition: short}}
  - {name: clear, when: name == "clear", unset: [time, exclusive]}
  - {name: file, when: name ~ "%*", default: {output: "{name}-%j.out", error: "{output}"}}
  - {name: fill, when: 'nodes > 1 and cpus != nodes * cores[partition]', warn: "{nodes}: {cpus}"}
expect:
  - {gets: {time: 8h, comment: first, mem_per_cpu: 500}, warned_by: cut, says: "now 8:00:00 (rule cut)"}
  - {uid: 0, gets: {time: 10h, comment: ""}}
  - {time: 1h, memory: 2G, comment: mine, gets: {memory: 2G, comment: mine}, warned_by: []}
  - {gpus: 2, mem_per_cpu: 1G, gets: {partition: gpu, memory: 16G}}
  - {name: missing, tasks: 3, gets: {tasks: 3, nodes: 1}}
  - {name: huge, refused_by: huge, says: "cpus_per_task can be 65533 at most, not 99999"}
  - {name: one, nodes: 2, tasks: 4, tasks_per_node: 2, gets: {nodes: 1, tasks_per_node: 4}}
  - {name: two, tasks: 1, gets: {nodes: 1, tasks: 1}}
  - {name: two, tasks: 4, gets: {nodes: 2}, says: "2: 4"}
  - {name: lists, constraint: "ib|eth", licenses: "b:1", gets: {constraint: "ib|eth&ib", licenses: "a,b:2", partition: [main, short]}}
  - {name: lists, constraint: "ib&eth", gets: {constraint: "ib&eth"}}
  - {name: clear, time: 1h, exclusive: true, refused_by: late}
  - {
name: '%u\', gets: {output: "%%u_-%j.out", error: "%%u_-%j.out"}}
)yaml"),
              IsEmpty());
}

TEST(Rules, ChooseAndStrike) {
  EXPECT_THAT(failures_of(R"yaml(
rules:
  - {name: where, choose: {partition: {"*": time <= partition.max_time, gpu: gpus > 0}}}
  - {name: qos, choose: {qos: {debug: time <= 30m and nodes < 3, normal: time <= 2d, long: '"long-ok" in groups'}}}
  - {name: serial, when: partition == "short" and cpus > 1, refuse: "{partition} is for one CPU"}
expect:
  - {time: 20m, gets: {partition: [main, short], qos: debug}}
  - {time: 20m, nodes: 1, max_nodes: 3, gets: {partition: main, qos: normal}}
  - {time: 20m, gpus: 1, gets: {partition: gpu}}
  - {time: 20m, cpus_per_task: 2, gets: {partition: main}}
  - {time: 20m, cpus_per_task: 2, partition: [main, short], refused_by: serial, says: short is for}
  - {time: 20m, partition: gpu, refused_by: where, says: "partition gpu is only for jobs with gpus > 0"}
  - {time: 20m, cpus_per_task: 9, refused_by: where}
  - {time: 3d, refused_by: qos}
  - {time: 3d, groups: long-ok, gets: {qos: long}}
  - {time: 1h, qos: "normal,DEBUG", refused_by: qos}
  - {time: 1h, qos: other, gets: {qos: other}}
  - {time: 20m, update: {time: 2h}, gets: {partition: main, qos: normal}}
  - {time: 2h, update: {time: 20m}, gets: {partition: [main, short], qos: normal}}
  - {time: 20m, update: {name: new}, gets: {partition: [main, short], qos: debug}}
  - {time: 2h, update: {qos: debug}, refused_by: qos}
)yaml"),
              IsEmpty());
}

TEST(Rules, SeeTheRouteAndItsDefaults) {
  const auto site = site_of(faculty_nodes(), std::string(kFaculty) + R"yaml(
rules:
  - {name: tag, set: {comment: "{class} {time} {owners} {len(partition)}"}}
  - {name: cut, when: name == "cut" and time > 24h, set: {time: 24h}}
  - {name: own, when: partition == "steward-any" and name == "own", refuse: no}
expect:
  - {groups: physics, gets: {comment: "short 4:00:00 physics 3"}}
  - {groups: physics, partition: long, gets: {comment: "long 100:00:00 physics 2"}}
  - {groups: chemistry, name: cut, time: 30d, gets: {class: medium}}
  - {groups: physics, name: own, gets: {partition: [physics, science]}}
  - {groups: guests, name: own, refused_by: own}
)yaml");
  EXPECT_THAT(failed_expectations(*site, {}), IsEmpty());
}

TEST(Rules, AnExpectationThatDoesNotHoldSaysWhy) {
  EXPECT_THAT(
      failures_of(
          R"yaml(rules: [{name: a, when: gpus > 0, refuse: no}, {name: b, when: cpus > 1, warn: hm}]
expect:
  - {gets: {time: 1h}}
  - {gpus: 1, refused_by: b}
  - {refused_by: a}
  - {warned_by: b}
  - {tasks: 2, says: ho}
)yaml"),
      ElementsAre("f:4:5: expect[0]: expected time '1:00:00', but the job gets '10:00:00'",
                  HasSubstr("expected a refusal by b, but got: no (rule a)"),
                  HasSubstr("expected a refusal, but the job is accepted"),
                  HasSubstr("expected warnings by [b], but got them by []"),
                  HasSubstr("expected the words 'ho', but the user is told 'hm (rule b)'")));
}

TEST(Rules, MistakesAreFoundAtLoadWithTheirPlace) {
  for (const auto& [yaml, want] : std::vector<RuleRow>{
           {"- {name: a, when: tme > 4h, warn: x}",
            "f:3:19: rules[0].when: unknown field 'tme'; did you mean time?"},
           {"- {name: a, when: 'name == ''x'' and time > 4G', warn: x}",
            "f:3:43: rules[0].when: cannot compare a time with a size"},
           {"- name: a\n  when: >\n    gpus > 0\n    and cpu > 1\n  warn: x",
            "f:6:9: rules[0].when: unknown field 'cpu'"},
           {"- {name: a, when: name matches \"(\", warn: x}", "f:3:32: rules[0].when: bad pattern"},
           {"- {name: a, set: {account: \"{group}\"}}",
            "f:3:30: rules[0].set.account: unknown field or capture 'group'"},
           {"- {name: a, set: {uid: 0}}",
            "f:3:19: rules[0].set.uid: cannot set uid; only account,"},
           {"- {name: a, add: {time: 1h}}", "f:3:19: rules[0].add.time: cannot add to time"},
           {"- {name: a, set: {tiem: 1h}}",
            "f:3:19: rules[0].set.tiem: unknown field 'tiem'; did you mean time?"},
           {"- {name: a, set: {time: 4G}}", "f:3:19: rules[0].set.time: '4G' is not a time"},
           {"- {name: a, set: {time: \"{memory}\"}}",
            "f:3:26: rules[0].set.time: time takes a time, not a size"},
           {"- {name: a, set: {account: {user}}}",
            "f:3:28: rules[0].set.account: YAML takes these braces for a map"},
           {"- {name: a, when: min(cpus, 4) > 2, warn: x}",
            "f:3:27: rules[0].when: YAML has split this value at the comma"},
           {"- {name: a, refuse: no, thanks}",
            "f:3:23: rules[0].refuse: YAML has split this value at the comma before 'thanks'"},
           {"- {name: a, choose: {qos: {b: min(cpus, 4) > 2}}}",
            "f:3:39: rules[0].choose.qos.b: YAML has split"},
           {"- {name: a, when: cpus, warn: x}",
            "f:3:19: rules[0].when: expected a condition, not a number"},
           {"- {name: a, when: true}", "f:3:3: rules[0]: the rule does nothing"},
           {"- {name: a, refuse: x, set: {time: 1h}}",
            "f:3:3: rules[0]: a rule that refuses cannot also"},
           {"- {name: a, warn: x}\n- {name: a, warn: y}",
            "f:4:4: rules[1].name: another rule has this name"},
           {"- {warn: x}", "f:3:3: rules[0]: name is missing"},
           {"values: {time: 1}", "f:3:10: values.time: a field has this name"},
           {"expect: [{refused_by: b}]", "f:3:11: expect[0].refused_by: no rule is named 'b'"},
       }) {
    EXPECT_THAT(error_of(parse_policy("version: 1\nrules:\n" + yaml, "f")),
                testing::StartsWith(want));
  }
  EXPECT_THAT(error_of(parse_policy("\uFEFFversion: 1\r\nexempt: uid == 0 or usr\r\n", "f")),
              testing::StartsWith("f:2:21: exempt: unknown field 'usr'"));
  EXPECT_THAT(error_of(parse_policy("version: 1\nexempt: exclusive ? true : false", "f")),
              HasSubstr("put all of it in single quotes"));
}

TEST(Rules, AnAuditChangesNothingAndAReplaySaysWhatItCannotKnow) {
  const auto site = site_with(R"yaml(rules:
  - {name: trial, mode: audit, set: {time: 5m}, warn: short}
  - {name: cut, when: interactive and time > 8h, set: {time: 8h}}
  - {name: long, when: time > 9h, refuse: no}
)yaml");
  const auto outcomes = [&](const Request& request) {
    Names lines;
    for (const RuleOutcome& outcome : admit(*site, request).rules)
      lines.push_back(outcome.rule->name + " " + describe(outcome));
    return lines;
  };
  Request request{.job = {}, .unknown = {JobField::kInteractive}};
  EXPECT_THAT(
      outcomes(request),
      ElementsAre("trial would change time from 10:00:00 to 0:05:00", "trial would warn: short",
                  "cut is undecided without interactive", "long is undecided without time"));
  EXPECT_TRUE(admit(*site, request).edits.empty());
  EXPECT_THAT(admit(*site, request).warnings, IsEmpty());
  request.enforces_audits = true;
  EXPECT_THAT(outcomes(request), ElementsAre("trial changes time", "trial warns: short"));
}

TEST(Rules, BoundTheCombinationsAndTheCounters) {
  const auto site = site_with(R"yaml(rules: [{name: a, when: qos == reservation, warn: x}])yaml");
  Request request;
  request.job.qos = request.job.reservation_name = join(Names(17, "x"));
  Admission admission = admit(*site, request);
  ASSERT_TRUE(admission.refusal);
  EXPECT_EQ(admission.refusal->id, "too_many_entries");

  Tally tally;
  for (std::size_t i = 0; i < Tally::kMostNames + 5; ++i) {
    admission.refusal->id = std::to_string(i);
    tally.count(admission);
  }
  EXPECT_EQ(tally.counts().refused.size(), Tally::kMostNames + 1);
  EXPECT_EQ(tally.counts().refused.at("other"), 5U);
}

TEST(OnlyFor, KeepsAFiltersOrderAndTakesExpressionsToo) {
  const auto is_admitted = [](const std::string& only_for, const char* cpus, const char* memory) {
    const auto site =
        site_with(text("flavors: {{big: {{nodes: 'g[1-2]', only_for: '{}'}}}}", only_for));
    Request request;
    request.job.partitions = {"gpu"};
    EXPECT_TRUE(give_field(request.job, JobField::kCpusPerTask, cpus) &&
                give_field(request.job, JobField::kMemory, memory));
    return !admit(*site, request).refusal;
  };
  EXPECT_FALSE(is_admitted("cpus>=8|gpus>=1&memory>=32G", "8", "1G"));
  EXPECT_TRUE(is_admitted("cpus>=8|gpus>=1&MinMemory=32768", "8", "32G"));
  EXPECT_TRUE(is_admitted("cpus >= 8 or gpus >= 1 and memory >= 32G", "8", "1G"));
  EXPECT_FALSE(is_admitted("memory / cpus > 4G", "8", "32G"));
}

}  // namespace
}  // namespace steward
