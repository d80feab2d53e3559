#include "pbs/torque.hpp"

#include "model/hostlist.hpp"

namespace steward {
namespace {

using Recovered = Result<std::optional<std::string>>;

/// What sbatch makes of a spec: it adds up counts and ppn, and takes each word for a host.
struct SbatchReading {
  std::uint64_t nodes = 0;
  std::uint64_t ppn = 0;
  Names hosts;
};

SbatchReading read_as_sbatch(std::string_view spec) {
  SbatchReading reading;
  for (const std::string_view part : split(spec, '+')) {
    for (const std::string_view item : split(part, ':')) {
      if (item.starts_with("ppn=")) {
        reading.ppn += parse_whole(item.substr(4)).value_or(0);
      } else if (const auto count = parse_whole(item)) {
        reading.nodes += *count;
      } else if (!item.empty() && !item.starts_with("gpus=")) {
        reading.hosts.emplace_back(item);
      }
    }
  }
  return reading;
}

/// Filter terms are no host names, but Slurm's hostlist code carries and even folds them.
Names listed_names(std::string_view nodelist) {
  if (nodelist.empty() || nodelist.size() > kLongestSpec) return {};
  return expand_hostlist(nodelist, "-_.<>=!").value_or(Names());
}

Recovered from_script(const std::string& spec, const Flattened& job, const Names& names) {
  const SbatchReading reading = read_as_sbatch(spec);
  if (reading.hosts.empty() && !has(spec, '+')) return std::nullopt;
  const auto in_spec = [&](const std::string& name) { return has(reading.hosts, name); };
  // With --ignore-pbs or -w, the job is not the script's spec.
  if (names.empty() != reading.hosts.empty() || !std::all_of(names.begin(), names.end(), in_spec)) {
    return std::nullopt;
  }
  const std::uint64_t nodes = std::max<std::uint64_t>(reading.nodes, 1);
  const std::uint64_t given = job.nodes.value_or(1);
  const bool same_nodes = given == nodes || given == std::max<std::uint64_t>(nodes, names.size()) ||
                          (reading.nodes == 0 && !job.nodes);
  const bool same_tasks = reading.ppn == 0 || job.tasks == reading.ppn * nodes;
  if (same_nodes && same_tasks) return spec;
  if (reading.hosts.empty()) return std::nullopt;
  return fail("the script's '#PBS -l nodes={}' clashes with -N or -n; drop one of them",
              printable(spec));
}

Failure ambiguous(const Names& names, std::size_t count) {
  return fail(
      "'{}' are node properties, and {} do not tell which belongs to which node; put the spec in "
      "a '#PBS -l nodes=' line of the script, or use sbatch --node-spec",
      printable(join(names)), counted(count, "node"));
}

/// qsub sends GPU modes as hosts too, and raises the count of nodes to the count of such words.
Recovered from_gpu_modes(const Catalog& catalog, const Flattened& job, const Names& names) {
  const std::size_t count = job.nodes.value_or(names.size());
  const auto is_mode = [&](const std::string& name) { return is_gpu_mode(catalog, name); };
  if (!std::all_of(names.begin(), names.end(), is_mode) || job.tasks.value_or(0) % count != 0 ||
      (names.size() > 1 && count <= names.size()))
    return ambiguous(names, count);
  return text("{}{}:gpus={}", count, job.tasks ? text(":ppn={}", *job.tasks / count) : "",
              job.gpus_per_node);
}

/// qsub sends the sum of the counts and the bare words. That tells the spec only for one node,
/// or where no two words fit the same node, so that each must be a part of its own.
Recovered from_nodelist(const Catalog& catalog, const Flattened& job, const Names& names) {
  const auto is_mode = [&](const std::string& name) { return is_gpu_mode(catalog, name); };
  if (job.gpus_per_node > 0 && std::any_of(names.begin(), names.end(), is_mode))
    return from_gpu_modes(catalog, job, names);
  NodeSet seen;
  bool disjoint = true;
  bool all_hosts = true;
  for (const std::string& name : names) {
    const bool is_host = catalog.nodes().find(name).has_value();
    if (!is_host && !catalog.resolve(name)) return std::nullopt;  // Slurm refuses the name.
    all_hosts = all_hosts && is_host;
  }
  if (all_hosts) return std::nullopt;
  for (const std::string& name : names) {
    const Result<NodeSet> nodes = nodes_of_spec(catalog, name);
    if (!nodes) return failure_of(nodes);
    disjoint = disjoint && !seen.intersects(*nodes);
    seen |= *nodes;
  }
  const std::size_t count = job.nodes.value_or(names.size());
  if (count == 1 && names.size() == 1) {
    return text("1:{}{}", names.front(), job.tasks ? text(":ppn={}", *job.tasks) : "");
  }
  if (disjoint && count == names.size() && job.tasks.value_or(count) == count) {
    return "1:" + join(names, "+1:");
  }
  return ambiguous(names, count);
}

}  // namespace

Recovered recover_spec(const Catalog& catalog, const Flattened& job) {
  const Names names = listed_names(job.nodelist);
  if (const PbsScript script = read_pbs_script(job.script); script.nodes && !script.is_ignored) {
    if (script.nodes->size() > kLongestSpec) return std::nullopt;
    Recovered recovered = from_script(*script.nodes, job, names);
    if (!recovered || *recovered) return recovered;
  }
  return from_nodelist(catalog, job, names);
}

std::optional<std::string> advice_on_nodes(const PbsScript& script) {
  if (!script.nodes || script.is_ignored || !parse_node_spec(*script.nodes)) return std::nullopt;
  const SbatchReading reading = read_as_sbatch(*script.nodes);
  Names words;
  for (const std::string& word : reading.hosts) add_once(words, word);
  if (reading.nodes == 0 || words.size() <= reading.nodes) return std::nullopt;
  return text(
      "this sbatch takes each word of nodes= for a host, and stops before any plugin sees them; in "
      "place of nodes=, write: #SBATCH --node-spec={}",
      printable(*script.nodes, kLongestSpec));
}

}  // namespace steward
