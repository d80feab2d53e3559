#include "lang/torque.hpp"

#include <cctype>

#include "model/hostlist.hpp"

namespace steward {
namespace {

using Recovered = Result<std::optional<std::string>>;

constexpr int kMostCommandLines = 100;  // sbatch stops looking for #PBS after as many.

void read_directive(std::string_view line, std::optional<std::string>& nodes) {
  std::string plain(line.substr(0, line.find(" #")));
  std::erase_if(plain, [](char c) { return c == '"' || c == '\'' || c == '\r'; });
  std::replace(plain.begin(), plain.end(), '\t', ' ');
  bool is_resource_list = false;
  for (std::string_view word : split(plain, ' ')) {
    if (word.starts_with("-l")) {
      is_resource_list = true;
      word.remove_prefix(2);
    }
    if (word.empty() || !std::exchange(is_resource_list, false)) continue;
    for (const std::string_view resource : split(word, ',')) {
      if (resource.starts_with("nodes=")) nodes = resource.substr(6);
    }
  }
}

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

/// qsub sends the sum of the counts and the bare words. That tells the spec only for one node,
/// or where no two words fit the same node, so that each must be a part of its own.
Recovered from_nodelist(const Catalog& catalog, const Flattened& job, const Names& names) {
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
  return fail(
      "'{}' are node properties, and {} do not tell which belongs to which node; put the spec in "
      "a '#PBS -l nodes=' line of the script, or use sbatch --node-spec",
      printable(join(names)), counted(count, "node"));
}

}  // namespace

std::optional<std::string> pbs_nodes_in(std::string_view script) {
  std::optional<std::string> nodes;
  for (int commands = 0; !script.empty() && commands < kMostCommandLines;) {
    const std::string_view line = script.substr(0, script.find('\n'));
    script.remove_prefix(std::min(script.size(), line.size() + 1));
    if (line.starts_with("#PBS")) {
      read_directive(line.substr(4), nodes);
    } else if (!trim(line).empty() && !trim(line).starts_with('#')) {
      ++commands;
    }
  }
  return nodes;
}

Recovered recover_spec(const Catalog& catalog, const Flattened& job) {
  const Names names = listed_names(job.nodelist);
  if (const auto spec = pbs_nodes_in(job.script)) {
    if (spec->size() > kLongestSpec) return std::nullopt;
    Recovered recovered = from_script(*spec, job, names);
    if (!recovered || *recovered) return recovered;
  }
  return from_nodelist(catalog, job, names);
}

}  // namespace steward
