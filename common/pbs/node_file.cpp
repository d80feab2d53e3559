#include "pbs/node_file.hpp"

#include "lang/node_spec.hpp"
#include "model/hostlist.hpp"

namespace steward {
namespace {

constexpr std::size_t kLargestFile = std::size_t{64} << 20;

/// Each node's tasks, from one number for all or from a list in Slurm's form: `4(x2),1`.
Result<std::vector<std::uint64_t>> tasks_by_node(std::string_view layout, std::size_t nodes) {
  if (const auto each = parse_whole(layout); each || layout.empty())
    return std::vector<std::uint64_t>(nodes, each.value_or(1));
  std::vector<std::uint64_t> tasks;
  for (const std::string_view run : split(layout, ',')) {
    const std::size_t times = run.ends_with(')') ? run.find("(x") : std::string_view::npos;
    const auto each = parse_whole(run.substr(0, times));
    const auto count = times == std::string_view::npos
                           ? std::optional<std::uint64_t>(1)
                           : parse_whole(run.substr(times + 2, run.size() - times - 3));
    if (!each || !count || *count > nodes - tasks.size()) break;
    tasks.insert(tasks.end(), *count, *each);
  }
  if (tasks.size() == nodes) return tasks;
  return fail("'{}' does not give the tasks of {}", printable(layout), counted(nodes, "node"));
}

}  // namespace

std::map<std::string, std::string> parts_of_pbs_job(const Environment& environment) {
  // A job that was submitted from inside a heterogeneous one inherits its variables.
  const bool is_het = !environment("SLURM_HET_SIZE").empty() &&
                      environment("SLURM_JOB_ID_HET_GROUP_0") == environment("SLURM_JOB_ID");
  const std::uint64_t parts = std::min<std::uint64_t>(
      is_het ? parse_whole(environment("SLURM_HET_SIZE")).value_or(1) : 1, kMostSpecParts);
  std::map<std::string, std::string> variables{{"STEWARD_PARTS", std::to_string(parts)}};
  Names layouts;
  for (std::uint64_t part = 0; part < parts; ++part) {
    const std::string group = is_het ? text("_HET_GROUP_{}", part) : "";
    variables[text("STEWARD_PART_{}_NODES", part)] = environment("SLURM_JOB_NODELIST" + group);
    layouts.push_back(environment("SLURM_TASKS_PER_NODE" + group));
  }
  const std::string each = environment(kPbsTasksVariable);
  variables["STEWARD_PPN"] = is_het || each == "0" ? join(layouts) : each;
  return variables;
}

Result<std::string> node_file(const Environment& environment) {
  const std::uint64_t parts = parse_whole(environment("STEWARD_PARTS")).value_or(0);
  Names hosts;
  for (std::size_t part = 0; part < std::min<std::uint64_t>(parts, kMostSpecParts); ++part) {
    const Result<Names> more = expand_hostlist(environment(text("STEWARD_PART_{}_NODES", part)));
    if (!more) return failure_of(more);
    hosts.insert(hosts.end(), more->begin(), more->end());
    if (hosts.size() > kMostHosts) return fail("a node file has at most {} nodes", kMostHosts);
  }
  const auto tasks = tasks_by_node(environment("STEWARD_PPN"), hosts.size());
  if (!tasks) return failure_of(tasks);
  std::string lines;
  for (std::size_t node = 0; node < hosts.size(); ++node) {
    for (std::uint64_t task = 0; task < (*tasks)[node]; ++task) {
      if (lines.size() > kLargestFile)
        return fail("a node file has at most {} MiB", kLargestFile >> 20);
      lines += hosts[node] + '\n';
    }
  }
  return lines;
}

}  // namespace steward
