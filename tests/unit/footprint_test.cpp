// The footprint's logic. tests/judge/footprints.py holds it to Slurm.

#include "model/footprint.hpp"
#include <random>

#include "lang/batch_script.hpp"
#include "tests/unit/sites.hpp"

namespace steward {
namespace {

TEST(Resources, AreKeyedByNameAndType) {
  const Tres has = gres_amounts("gpu:a100:2(S:0,1),gpu:t4:1,gres/fpga=3,scratch:no_consume:1GB");
  EXPECT_EQ(has[kGpu], 3U);
  EXPECT_EQ(has[Resource("GPU:A100")], 2U);
  EXPECT_EQ(has[Resource("scratch")], 1'000'000'000U);
  EXPECT_EQ(has.count_of(gres_amounts("fpga,gpu:a100:1")), 2U);
  EXPECT_FALSE(has.covers(gres_amounts("gpu:t4:2")));
  EXPECT_EQ(join(gres_items(has - gres_amounts("gpu:t4:1,scratch:1GB"))), "fpga:3,gpu:a100:2");
  EXPECT_EQ((has * UINT64_MAX + has)[kGpu], UINT64_MAX);
}

/// Four nodes, each of 2 sockets with 4 cores of 2 threads, 32000 MiB and 4 GPUs.
class Footprints : public testing::Test {
 protected:
  Footprints() {
    for (NodeIndex i = 0; i < 4; ++i)
      nodes.add(i, text("n{}", i), {{1, 32000, 16, 2, 0, 4}, "", "gpu:4,fpga:2", 4, 2});
    partition = partition_on(nodes, "p", "n[0-3]");
    partition.memory.per_cpu = 1000;
  }
  std::string range(const ResourceRequest& asked, Resource resource) {
    const Footprint footprint(Demand(asked, 0, partition, settings), partition.kinds);
    if (!footprint.is_possible()) return "impossible";
    return text("{}-{}", footprint.bound(Bound::kLeast).total[resource],
                footprint.bound(Bound::kMost).total[resource]);
  }

  NodeTable nodes;
  Partition partition;
  ClusterSettings settings;
};

TEST_F(Footprints, CountWholeCoresAndNodes) {
  EXPECT_EQ(range({}, kCpu), "2-2");
  EXPECT_EQ(range({.max_nodes = 1, .tasks = 4, .threads_per_core = 1}, kCpu), "8-8");
  EXPECT_EQ(range({.per_node = {{kGpu, 1}}, .exclusive = true}, kGpu), "4-4");
  partition.cpu_unit = CpuUnit::kCpu;
  EXPECT_EQ(range({}, kCpu), "1-1");
}

TEST_F(Footprints, SpreadWhereSlurmMay) {
  EXPECT_EQ(range({.tasks = 12, .per_node = {{kGpu, 2}}}, kGpu), "2-8");
  EXPECT_EQ(
      range({.max_nodes = 2, .tasks = 12, .per_node = gres_amounts("fpga")}, Resource("fpga")),
      "1-2");
  EXPECT_EQ(range({.tasks = 3, .memory_per_cpu = 12000}, kNode), "2-3");
  EXPECT_EQ(range({.tasks = 65}, kNode), "impossible");
}

TEST_F(Footprints, FollowThePartition) {
  partition.max_memory_per_cpu = 2000;
  EXPECT_EQ(range({.memory_per_node = 20000}, kCpu), "10-10");
  partition.min_nodes = 2;
  EXPECT_EQ(range({.per_node = {{kGpu, 4}}}, kGpu), "8-8");
}

TEST_F(Footprints, KeepTheCpusForANodesMemoryOnThatNode) {
  partition.max_memory_per_cpu = 2000;
  settings.widens_tasks_for_memory = true;
  const ResourceRequest asked{.min_nodes = 2, .max_nodes = 2, .memory_per_node = 12000};
  const Footprint footprint(Demand(asked, 0, partition, settings), partition.kinds);
  EXPECT_EQ(footprint.bound(Bound::kMost).fullest[kCpu], 6U);
}

TEST_F(Footprints, AreNotImpossibleWhereSlurmRunsTheJob) {
  ResourceRequest by_threads{.max_nodes = 1, .tasks = 1, .per_node = {{kGpu, 4}}};
  by_threads.cpus_per_gpu = 4;
  by_threads.tasks_per_core = 1;
  EXPECT_EQ(range(by_threads, kCpu), "16-16");
  partition.memory.cpus_per_gpu = 8;
  ResourceRequest by_tasks{.max_nodes = 1, .tasks = 4, .per_node = {{kGpu, 4}}};
  EXPECT_EQ(range(by_tasks, kGpu), "impossible");
  by_tasks.tasks_per_gpu = 1;
  EXPECT_EQ(range(by_tasks, kGpu), "4-4");
}

TEST_F(Footprints, SurviveAnyNumbers) {
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same on every run
  const auto any = [&] {
    return std::array<std::uint64_t, 8>{0, 0, 0, 1, 3, 8192, 1ULL << 62, UINT64_MAX}[dice() % 8];
  };
  const auto small = [&] { return std::min<std::uint64_t>(any(), 0xfffd); };
  for (int i = 0; i < 5000; ++i) {
    ResourceRequest asked{.min_nodes = small(),
                          .max_nodes = small(),
                          .tasks = small(),
                          .tasks_per_node = small(),
                          .cpus_per_task = small(),
                          .threads_per_core = small(),
                          .tasks_per_socket = small(),
                          .tasks_per_core = small(),
                          .tasks_per_gpu = small(),
                          .cpus_per_gpu = any(),
                          .memory_per_node = any(),
                          .memory_per_cpu = any(),
                          .memory_per_gpu = any()};
    for (const auto scope : kGresScopes) (asked.*scope)[kGpu] = any();
    partition.max_memory_per_cpu = small();
    partition.cpu_unit = static_cast<CpuUnit>(dice() % 4);
    settings.release = i % 2 == 0 ? 2205 : 2411;
    settings.widens_tasks_for_memory = i % 4 == 1;
    const Footprint footprint(Demand(asked, 0, partition, settings), partition.kinds);
    for (const Size& size : footprint.corners()) ASSERT_GE(size.total[kNode], 1U) << i;
  }
}

TEST(BatchScript, IsReadAsSbatchReadsIt) {
  const std::string plain =
      "#!/bin/sh\n#SBATCH -J 'a b' -c\t2 # no\n# text\n#SBATCH HetJob\n#SBATCH --comment=x\\ "
      "\"#y\"\n";
  const std::vector<Names> wanted{{"-J", "a b", "-c", "2"}, {"--comment=x #y"}};
  EXPECT_EQ(read_batch_script(plain)->components, wanted);
  EXPECT_THAT(read_batch_script(plain)->warnings, testing::IsEmpty());
  std::string dos = "\xEF\xBB\xBF";
  for (const char c : plain) dos += c == '\n' ? "\r\n" : std::string(1, c);
  const BatchScript untidy = read_batch_script(dos + " #SBATCH -n1\r\nrun\n#SBATCH -n2").value();
  EXPECT_EQ(untidy.components, wanted);
  EXPECT_THAT(untidy.warnings,
              testing::ElementsAre(testing::HasSubstr("DOS"), testing::HasSubstr("line 6"),
                                   testing::HasSubstr("line 8")));
  EXPECT_EQ(error_of(read_batch_script("#SBATCH -J 'a")), "line 1 has a quote that does not end");
  EXPECT_EQ(error_of(read_batch_script("#!/bin/sh\r#SBATCH -n2\r")),
            "its lines end in carriage returns alone; run mac2unix on it");
}

}  // namespace
}  // namespace steward
