// PBS scripts, from what sbatch sends for them to the job that admission makes.

#include "admission/options.hpp"
#include "pbs/node_file.hpp"
#include "pbs/pbs_select.hpp"
#include "tests/unit/sites.hpp"

namespace steward {
namespace {

struct SpecRow {
  std::string name;
  std::string lines;     ///< After `#PBS -l `.
  ResourceRequest sent;  ///< By sbatch.
  std::string want;      ///< The job, or a part of its refusal.
  std::string nodelist = {};
};

std::string outcome(const SpecRow& row) {
  static const auto site = site_of(weighted_nodes(), R"({version: 1,
      flavors: {fast: {match: weight>=70}, exclusive: {nodes: n8}},
      attributes: {linpack: {"n[1-8]": 120}}})");
  const std::string script = "#!/bin/sh\n#PBS -l " + row.lines + "\n";
  Request request{.job = {}, .script = script};
  request.job.resources = row.sent;
  request.job.resources.max_nodes = row.sent.min_nodes;
  request.job.nodelist = row.nodelist;
  Job job = request.job;
  FieldSet edits;
  if (const auto refusal = apply_options(site->catalog, request, job, edits))
    return "refused: " + refusal->reason;
  const ResourceRequest& got = job.resources;
  Names words;
  for (const auto& [option, value] :
       {std::pair("N", got.min_nodes), std::pair("ppn", got.tasks_per_node),
        std::pair("c", got.cpus_per_task), std::pair("cpus", got.cpus_per_node),
        std::pair("gpus", got.per_node[kGpu]), std::pair("mem", got.memory_per_node)}) {
    if (value != 0) words.push_back(text("{}={}", option, value));
  }
  if (got.exclusive) words.emplace_back("exclusive");
  for (const std::string& word : {job.features, job.nodelist}) {
    if (!word.empty()) words.push_back(word);
  }
  return join(words, " ");
}

TEST(Pbs, ScriptsGetWhatTheyAskFor) {
  const std::vector<SpecRow> rows{
      {"gpu",
       "select=1:ncpus=4:ngpus=1",
       {.min_nodes = 1, .cpus_per_node = 4},
       "N=1 cpus=4 gpus=1"},
      {"hidden_from_sbatch",
       "SELECT=2:arch=linux:NCPUS=6:mpiprocs=3:mem=1.5GB",
       {.min_nodes = 2},
       "N=2 ppn=3 c=2 cpus=6 mem=1536"},
      {"tasks_of_the_first_chunk",
       "select=1:mpiprocs=2:ngpus=0+2:mpiprocs=2:ib",
       {.min_nodes = 1, .tasks = 2, .tasks_per_node = 2},
       "N=3 ppn=2 nodespec=1:ppn=2+2:ppn=2:ib"},
      {"bytes", "select=1:MEM=1048577b", {.min_nodes = 1}, "N=1 mem=2"},
      {"like_chunks_add_up", "select=1:ngpus=1+2:ngpus=1", {.min_nodes = 1}, "N=3 gpus=1"},
      {"properties",
       "select=1:fast=True:net=ib+2:linpack=100+host=n3",
       {.min_nodes = 1},
       "N=4 nodespec=1:fast:ib+2:linpack>=100+1:n3"},
      {"quoted", "'select=1:ngpus=1' # -l select=1:ngpus=2", {.min_nodes = 1}, "N=1 gpus=1"},
      {"last_line_wins",
       "select=1:ngpus=2\n#PBS -lselect=1:ngpus=1",
       {.min_nodes = 1},
       "N=1 gpus=1"},
      {"pack",
       "select=4:ngpus=1,place=pack:excl",
       {.min_nodes = 4},
       "N=1 ppn=4 cpus=4 gpus=4 exclusive"},
      {"options_stand",
       "select=2:ncpus=4:ngpus=1:mem=1gb",
       {.min_nodes = 3, .cpus_per_node = 4, .per_job = {{kGpu, 1}}, .memory_per_node = 50},
       "N=3 cpus=4 mem=50"},
      {"not_read_by_the_client", "select=2:ngpus=1", {}, ""},
      {"ignored", "select=1:ngpus=1\n#SBATCH --ignore-pbs", {.min_nodes = 1}, "N=1"},
      {"ppn_is_kept", "nodes=2:ppn=2", {.min_nodes = 2, .tasks = 4}, "N=2 ppn=2"},
      {"ppn_is_overridden", "nodes=2:ppn=2", {.min_nodes = 2, .tasks = 3}, "N=2"},
      {"gpu_mode",
       "nodes=2:ppn=4:gpus=4:Shared",
       {.min_nodes = 2, .tasks = 8, .per_node = {{kGpu, 4}}},
       "N=2 ppn=4 gpus=4",
       "Shared"},
      {"flavor_wins_over_mode",
       "nodes=1:gpus=1:exclusive",
       {.min_nodes = 1, .per_node = {{kGpu, 1}}},
       "N=1 gpus=1 nodespec=1:gpus=1:exclusive",
       "exclusive"},
      {"gpu_mode_from_qsub",
       "walltime=10",
       {.min_nodes = 2, .tasks = 8, .per_node = {{kGpu, 1}}},
       "N=2 ppn=4 gpus=1",
       "shared"},
  };
  for (const SpecRow& row : rows) EXPECT_EQ(outcome(row), row.want) << row.name;
}

TEST(Pbs, RefusalsGiveTheCause) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"select=1:ngpus=1:fast=true+2:MEM=1gb",
       "-N1 --ntasks-per-node=1 -c1 --gpus-per-node=1 -C 'fast' : -N2 --ntasks-per-node=1 -c1 "
       "--mem=1024M"},
      {"select=1:ngpus=many", "ngpus=many needs a number from 0 to 65000"},
      {"select=1:MEM=lots", "MEM=lots needs a size"},
      {"select=1:fats=true", "did you mean fast?"},
      {"select=1:fast=false", "use --exclude"},
      {"select=1:host=n9", "there is no node 'n9'"},
      {"select=1:scratch=10gb", "this cluster has no resource 'scratch'"},
      {"select=1:ngpus=1+", "expected a count or a resource"},
      {"select=1:ngpus=1,place=group=rack", "Slurm has no place=group=rack"},
      {"select=1:" + std::string(1000, 'x'), "at most 1000 characters, not 1002"},
  };
  for (const auto& [lines, want] : rows)
    EXPECT_THAT(outcome({"", lines, {.min_nodes = 1}, ""}), HasSubstr(want)) << lines;
}

TEST(Pbs, AdviceIsALineThatSbatchReads) {
  const auto advice = [](const std::string& list) {
    return advice_on_select(read_pbs_script("#PBS -l " + list)).value_or("(none)");
  };
  const std::vector<std::pair<std::string, std::string>> rows{
      {"select=2:mem=8gb:ncpus=4", "select=2:ncpus=4:MEM=8gb"},
      {"select=ncpus=4", "select=1:ncpus=4:ngpus=0"},
      {"select=2,walltime=1:00:00", "select=2:ngpus=0"},
      {"select=1:fast=true:ncpus=4+1:ncpus=4", "select=1:ncpus=4:fast=true+1:ncpus=4:ngpus=0"},
  };
  for (const auto& [written, better] : rows) {
    EXPECT_THAT(advice(written), testing::EndsWith("#PBS -l " + better));
    EXPECT_EQ(advice(better + ",walltime=1:00:00"), "(none)");
  }
}

TEST(Pbs, NodeFileFollowsTheAllocation) {
  const auto file_of = [](std::map<std::string, std::string> variables) {
    const Environment environment = [&](const std::string& name) { return variables[name]; };
    for (const auto& [name, value] : parts_of_pbs_job(environment)) variables[name] = value;
    const Result<std::string> file = node_file(environment);
    return file ? *file : file.error().message;
  };
  const auto job = [&](const char* each, const char* layout) {
    return file_of({{kPbsTasksVariable, each},
                    {"SLURM_JOB_NODELIST", "a[1-3]"},
                    {"SLURM_TASKS_PER_NODE", layout}});
  };
  EXPECT_EQ(job("1", "4(x3)"), "a1\na2\na3\n");
  EXPECT_EQ(job("0", "2(x2),1"), "a1\na1\na2\na2\na3\n");
  EXPECT_EQ(job("0", "2(x9999999999)"), "'2(x9999999999)' does not give the tasks of 3 nodes");
}

}  // namespace
}  // namespace steward
