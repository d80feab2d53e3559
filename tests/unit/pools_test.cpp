#include "admission/admit.hpp"
#include "review/side_effects.hpp"
#include "routing/route.hpp"
#include "site/conf_lines.hpp"
#include "sites.hpp"

namespace steward {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

class Accounts : public Records {
 public:
  [[nodiscard]] bool has_accounts() const override { return true; }
  [[nodiscard]] std::optional<Association> association(
      const Job& job, const std::string& partition) const override {
    const bool is_own = partition == own_partition;
    return Association{job.account.empty() ? "public" : job.account,
                       {},
                       is_own,
                       {"normal", "own"},
                       is_own ? own_qos : "normal",
                       limits};
  }
  [[nodiscard]] std::optional<Qos> qos(const std::string& name) const override {
    return name == lab_qos.name ? lab_qos : Qos{name};
  }
  [[nodiscard]] SubmitCounts submit_counts(const std::string& qos,
                                           const Job& /*job*/) const override {
    return qos == lab_qos.name ? lab_counts : SubmitCounts();
  }
  [[nodiscard]] Names accounts_of(const Job& /*job*/) const override { return {"grant", "public"}; }

  std::string own_partition = "none";
  std::string own_qos = "normal";
  JobLimits limits;
  Qos lab_qos{"cap"};
  SubmitCounts lab_counts;
};

/// A pool without GPUs and one with, and a lab whose nodes have some too.
class Pools : public testing::Test {
 protected:
  Pools() {
    general.is_default = true;
    general.max_time = gpu.max_time = Minutes(2880);
    general.memory.per_cpu = gpu.memory.per_cpu = lab.memory.per_cpu = 1000;
    lab.groups = {"lab"};
    settings.enforces_associations = settings.enforces_qos = settings.enforces_limits = true;
  }

  static void set(Partition& partition, const std::string& key, const std::string& value) {
    partition.settings.at(inherited_index(key)) = {key, value};
  }

  [[nodiscard]] std::shared_ptr<const Site> bind() const {
    const auto parsed =
        std::make_shared<const Policy>(parse_policy("version: 1\n" + policy, "f").value());
    return bind_site(
        parsed, std::make_shared<Cluster>(nodes, std::vector{general, gpu, lab}, false, settings),
        {});
  }

  /// The list, then the memory that routing gives, then the gates that closed; or the refusal.
  std::string routed(Job job = {}) {
    job.user = &user;
    job.uid = user.uid;
    if (!job.time_limit) job.time_limit = Minutes(60);
    const auto site = bind();
    const Admission admission =
        admit(*site, {.job = job, .records = &records, .wants_trace = true});
    if (admission.refusal) return admission.refusal->reason;
    std::string words = partition_list(admission.route) + (admission.route.falls_back ? "?" : "");
    if (const auto& memory = admission.job.resources.routed_memory)
      words += text(" {}/{}", memory->per_node, memory->per_cpu);
    for (const Closed& closed : admission.trace.closed) {
      if (closed.gate != "size") words += text(" {}:{}", closed.partition->name, closed.gate);
    }
    return words;
  }

  std::optional<Minutes> time_given() {
    return admit(*bind(), {.job = {.user = &user, .uid = user.uid}, .records = &records})
        .job.time_limit;
  }

  [[nodiscard]] std::string guests_line() const {
    const auto site = bind();
    return ConfLines(*site).line_of(*site->shared) + ' ';
  }

  [[nodiscard]] Names effects() const {
    Names texts;
    for (const SideEffect& effect : side_effects(*bind(), records, {"lua"}))
      texts.push_back(effect.text);
    return texts;
  }

  std::shared_ptr<const NodeTable> nodes =
      table_of({{"c[1-2]", 1, 32000, 8}, {"g1", 1, 32000, 8, 2}, {"l1", 1, 16000, 8, 2}});
  Partition general = partition_on(*nodes, "general", "c[1-2]");
  Partition gpu = partition_on(*nodes, "gpu", "g1");
  Partition lab = partition_on(*nodes, "lab", "l1");
  ClusterSettings settings;
  std::string policy = "owners: {lab: {partition: lab}}\npools: [general, gpu]\n";
  std::string with_guests =
      "classes: {short: {max_time: 4h, runs_on: any}, long: {max_time: 9d, runs_on: affiliated}}\n";
  Identity user{7, "u", "", {"lab"}};
  Accounts records;
  Job one_gpu{.resources = {.per_node = {{kGpu, 1}}}};
};

TEST_F(Pools, AHolderAlsoGetsThePartitionOfItsGuarantee) {
  user.groups = {"nlp"};
  policy = "pools: [general]\nguarantees: {nlp: {groups: nlp, gpus: 1, from: gpu}}\n";
  EXPECT_EQ(routed(one_gpu), "gpu");
  EXPECT_EQ(routed(), "general");
  policy = "pools: [general, gpu]\nguarantees: {nlp: {groups: nlp, cpus: 4, from: gpu}}\n";
  EXPECT_EQ(routed(), "general,gpu");
  user.groups.clear();
  EXPECT_EQ(routed(), "general");
}

TEST_F(Pools, AJobGetsTheFirstThatTakesIt) {
  EXPECT_EQ(routed(), "lab,general");
  EXPECT_EQ(routed(one_gpu), "lab,gpu");
  policy += with_guests;
  user.groups.clear();
  EXPECT_EQ(routed(one_gpu), "gpu,steward-any");
  policy = "pools: [general, gpu]";
  EXPECT_EQ(routed(), "general");
  EXPECT_EQ(routed(one_gpu), "gpu");
  general.takes_jobs = false;
  general.alternate = "gpu";
  EXPECT_EQ(routed(), "gpu");
}

TEST_F(Pools, OnlyTheSitesPublicPartitionsAreAllowed) {
  for (const auto& [name, error] :
       {std::pair("genral", "there is no partition genral; did you mean general?"),
        {"lab", "partition lab is owner lab's"},
        {"steward-any", "partition steward-any is generated"}}) {
    policy = text("owners: {{lab: {{partition: lab}}}}\npools: {}\n", name);
    EXPECT_THAT(bind()->findings.errors, ElementsAre(HasSubstr(error)));
  }
  policy = "owners: {lab: {partition: lab}}\npools: []\n";
  EXPECT_EQ(routed(), "lab");
}

TEST_F(Pools, ADefaultOverOwnedNodesServesUnlessThePolicySetsTermsForThem) {
  general.nodes |= lab.nodes;
  policy = "owners: {lab: {partition: lab}}\n";
  EXPECT_EQ(routed(), "lab,general");
  policy += with_guests;
  EXPECT_EQ(routed(), "lab,steward-any");
  policy += "pools: general";
  EXPECT_EQ(routed(), "lab,general,steward-any");
}

TEST_F(Pools, MemoryIsWrittenOnlyWhereAListedPartitionGivesLess) {
  lab.memory.per_cpu = 2000;
  EXPECT_EQ(routed(), "lab,general");
  general.memory.per_cpu = 4000;
  EXPECT_EQ(routed(), "lab,general 0/4000");
  EXPECT_EQ(routed({.resources = {.memory_per_node = 10}}), "lab,general");
  EXPECT_EQ(routed({.resources = {.cpus_per_task = 5}}), "general lab:less_memory");
  EXPECT_EQ(routed({.resources = {.all_memory = true}}), "general lab:less_memory");
  EXPECT_EQ(routed({.queued_in = {"general"}}), "general lab:less_memory");
  lab.max_memory_per_cpu = 2000;
  EXPECT_EQ(routed(), "general lab:less_memory");
  general.memory = {.per_node = 3000};
  lab.max_memory_per_cpu = 0;
  EXPECT_EQ(routed(), "lab,general 3000/0");
}

TEST_F(Pools, MemoryIsNeverWrittenOverADefaultPerGpu) {
  gpu.memory.per_gpu = 8000;
  EXPECT_EQ(routed(one_gpu), "gpu lab:less_memory");
  lab.memory.per_gpu = 8000;
  EXPECT_EQ(routed(one_gpu), "lab,gpu");
  gpu.memory = {.per_cpu = 9000};
  EXPECT_EQ(routed(one_gpu), "gpu lab:less_memory");
}

TEST_F(Pools, APartitionThatWouldEnlargeTheJobIsLeftOff) {
  lab.cpu_unit = CpuUnit::kNode;
  EXPECT_EQ(routed(), "general lab:more_cpus");
  EXPECT_EQ(routed({.resources = {.exclusive = true}}), "lab,general");
  const Job fills_a_node{.resources = {.cpus_per_task = 8}};
  EXPECT_EQ(routed(fills_a_node), "lab,general");
  settings.spreads_exclusive = true;
  EXPECT_EQ(routed(fills_a_node), "general lab:more_cpus");
  lab.cpu_unit = CpuUnit::kCore;
  lab.memory.cpus_per_gpu = 4;
  EXPECT_EQ(routed(one_gpu), "gpu lab:more_cpus");
  const Job hungry{.resources = {.cpus_per_task = 2, .memory_per_cpu = 3000}};
  lab.max_memory_per_cpu = 1000;
  EXPECT_EQ(routed(hungry), "general lab:more_cpus");
  std::swap(lab.max_memory_per_cpu, general.max_memory_per_cpu);
  EXPECT_EQ(routed(hungry), "lab,general");
  settings.release = 2411;  // The pool's CPUs would stay in the job's steps.
  EXPECT_EQ(routed(hungry), "general lab:more_cpus");
}

TEST_F(Pools, WithoutSafeABudgetMustOutlastTheJobWhateverOthersSpend) {
  lab.qos = "cap";
  const auto site = bind();
  std::uint64_t cpus = 0;
  for (const KindCount& each : site->cluster->find_partition("lab")->kinds)
    cpus += each.count * each.kind->capacity[kCpu];
  for (const Resource resource : {kCpu, kBilling, kWall}) {
    records.lab_qos.beyond_budget = {{resource, 61 * cpus}};
    EXPECT_EQ(routed(), "lab,general?");
    EXPECT_EQ(routed({.queued_in = {"lab", "general"}}), "general lab:budget");
    EXPECT_EQ(routed({.time_limit = Minutes(61)}), "general lab:budget");
    EXPECT_EQ(routed({.time_limit = Minutes(3000), .partitions = {"lab"}}), "lab");
  }
  general.qos = "cap";
  EXPECT_EQ(routed({.time_limit = Minutes(61)}), "lab,general");
}

TEST_F(Pools, APartitionWhoseQosWouldRefuseTheJobIsLeftOff) {
  lab.qos = "cap";
  records.lab_counts.of_user = {2, 1};
  EXPECT_EQ(routed(), "lab,general");
  EXPECT_EQ(routed({.array_size = 2}), "general lab:submit_limit");
  records.lab_counts.of_user = {100, 75};  // The rest is for jobs that name the lab.
  EXPECT_EQ(routed(), "general lab:submit_limit");
  EXPECT_EQ(routed({.counted_in = {"lab"}}), "lab,general");
  EXPECT_EQ(routed({.time_limit = Minutes(3000)}), "lab general:max_time gpu:max_time");
  records.lab_counts = {};

  settings.enforces_safely = true;
  const Job six{.resources = {.cpus_per_task = 6}};
  for (Tres* limit : {&records.lab_qos.limits.too_long, &records.lab_qos.beyond_budget}) {
    *limit = {{kCpu, 360 + 1}};
    EXPECT_EQ(routed(six), "lab,general");
    *limit = {{kBilling, 359 + 1}};
    EXPECT_EQ(routed(six), "general lab:budget");
    *limit = {};
  }
  records.lab_qos.limits.too_much_per_node = {{kCpu, 5 + 1}};
  EXPECT_EQ(routed(six), "general lab:budget");
}

TEST_F(Pools, ADearerPartitionDoesNotTakeAJobBeyondItsAssociation) {
  records.limits.too_much = {{kBilling, 5 + 1}};
  EXPECT_EQ(routed(), "lab,general");
  set(lab, "TRESBillingWeights", "CPU=10");
  EXPECT_EQ(routed(), "general lab:budget");
}

TEST_F(Pools, AJobWithTimeMinIsCutAtHomeButIsNoShortGuest) {
  policy += with_guests;
  const Job job{.time_limit = Minutes(20000), .time_min = Minutes(60)};
  lab.max_time = Minutes(10000);
  EXPECT_EQ(routed(job), "lab,general steward-any:max_time");
  lab.max_time = Minutes(120);
  EXPECT_EQ(routed(job), "general steward-any:max_time lab:cut_short");
  settings.partition_limits = ClusterSettings::Enforce::kAny;
  EXPECT_THAT(routed(job), HasSubstr("members of lab may run 48:00:00 at most"));
}

TEST_F(Pools, AJobWithoutATimeGetsNoLessThanInItsPool) {
  EXPECT_EQ(time_given(), std::nullopt);
  lab.default_time = Minutes(10);
  EXPECT_EQ(time_given(), general.max_time);
  general.default_time = Minutes(5);
  EXPECT_EQ(time_given(), Minutes(10));
  general.default_time.reset();
  policy += "default_time: 2d";
  records.limits.too_long = {{kCpu, 100 + 1}};
  EXPECT_EQ(time_given(), Minutes(100));
}

TEST_F(Pools, AnAssociationOrAHigherTierNeverCostsAJobItsPool) {
  records.own_partition = "lab";
  EXPECT_EQ(routed(), "lab? general:association");
  EXPECT_EQ(routed({.queued_in = {"lab"}}), "general lab:association");
  EXPECT_EQ(routed({.is_immediate = true}), "general lab:association");
  records.own_qos = "own";
  EXPECT_EQ(routed(), "general lab:association");
  records.own_partition = "none";
  lab.preempt_mode = PreemptMode::kCancel;
  gpu.nodes |= lab.nodes;
  gpu.tier = 9;
  EXPECT_EQ(routed(), "general lab:preemptible");
}

TEST_F(Pools, GuestsPayWhatTheLabsAgreeOnOrElseWhatAPoolCosts) {
  struct Row {
    std::string general, gpu, lab, guests;
  };
  policy += with_guests;
  for (const Row& row : std::vector<Row>{
           {"CPU=1,Mem=0.25G", "", "CPU=2", "CPU=2"},
           {"CPU=1,Mem=0.25G", "", "", "CPU=1,Mem=0.25G"},
           {"CPU=1,GRES/gpu=2", "CPU=3,GRES/gpu=10", "CPU=0,Mem=0", "CPU=1,GRES/gpu=10"},
           {"CPU=4", "GRES/gpu=10", "CPU=0,GRES/gpu=5", "CPU=4,GRES/gpu=5"},
           {"CPU=4", "", "GRES/gpu=5", "CPU=4,GRES/gpu=5"},
           {"", "", "cpu=0.0", "CPU=1"}}) {
    set(general, "TRESBillingWeights", row.general);
    set(gpu, "TRESBillingWeights", row.gpu);
    set(lab, "TRESBillingWeights", row.lab);
    EXPECT_THAT(guests_line(), HasSubstr(text(" TRESBillingWeights={} ", row.guests))) << row.lab;
  }
  policy += "partition_options: {steward-any: {TRESBillingWeights: CPU=0}}";
  EXPECT_THAT(guests_line(), HasSubstr(" TRESBillingWeights=CPU=0 "));
}

TEST_F(Pools, GuestsInheritSettingsButNoLeadOverThePool) {
  policy += with_guests;
  set(lab, "LLN", "YES");
  set(lab, "PriorityJobFactor", "1000");
  lab.open_terms = {"labset"};
  EXPECT_THAT(guests_line(), AllOf(HasSubstr(" LLN=YES "), HasSubstr(" Nodes=labset "),
                                   Not(HasSubstr("JobFactor"))));
}

TEST_F(Pools, SideEffectsTellOfSizesPricesAndPlugins) {
  lab.memory.per_cpu = 500;
  set(lab, "TRESBillingWeights", "CPU=1,Mem=1G");
  set(general, "TRESBillingWeights", "CPU=1,Mem=0.001");
  EXPECT_THAT(effects(), Not(Contains(HasSubstr("dearer"))));
  set(general, "TRESBillingWeights", "CPU=1,Mem=0.5G");
  EXPECT_THAT(
      effects(),
      ElementsAre(HasSubstr("also offered"),
                  HasSubstr("may go to gpu, if general does not take it"),
                  HasSubstr("gets the memory that general gives it, 1000M per CPU, also in lab"),
                  HasSubstr("dearer in lab than in the pool, by TRESBillingWeights: Mem=1G, where "
                            "general has Mem=0.5G"),
                  HasSubstr("job_submit/lua runs before Steward")));
}

TEST_F(Pools, ARefusalAdvisesOnlyWhatWouldHelp) {
  lab.groups.clear();
  lab.accounts = {"grant"};
  lab.max_time = Minutes(5000);
  EXPECT_THAT(routed({.time_limit = Minutes(4000)}),
              testing::EndsWith("; add --account=grant or lower --time"));
  EXPECT_THAT(routed({.time_limit = Minutes(6000)}),
              testing::EndsWith("; lower --time or ask to join an owner's group or account"));
  EXPECT_THAT(routed({.partitions = {"lab"}}),
              testing::EndsWith("; add --account=grant or drop --partition"));
  EXPECT_THAT(routed({.time_limit = Minutes(6000), .partitions = {"lab"}}),
              testing::EndsWith("; drop --partition and lower --time"));
  EXPECT_THAT(routed({.resources = {.memory_per_node = 99000}}),
              testing::EndsWith("; ask for less"));
}

}  // namespace
}  // namespace steward
